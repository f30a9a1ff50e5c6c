package typedattr_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/terraform/typedattr"
)

// The large schema has 100 lists whose items have 34 strings: 3,500 attributes.
const lists, fields = 100, 34

func largeFramework() fw.Schema {
	item := map[string]fw.Attribute{}
	for j := range fields {
		item[fmt.Sprint("field", j)] = fw.StringAttribute{Optional: true}
	}
	schema := frameworkSchema()
	for i := range lists {
		schema.Attributes[fmt.Sprint("list", i)] = fw.ListNestedAttribute{Optional: true, NestedObject: fw.NestedAttributeObject{Attributes: item}}
	}
	return schema
}

func largeSDK() map[string]*sdk.Schema {
	item := map[string]*sdk.Schema{}
	for j := range fields {
		item[fmt.Sprint("field", j)] = &sdk.Schema{Type: sdk.TypeString, Optional: true}
	}
	schema := sdkSchema()
	for i := range lists {
		schema[fmt.Sprint("list", i)] = &sdk.Schema{Type: sdk.TypeList, Optional: true, Elem: &sdk.Resource{Schema: item}}
	}
	return schema
}

// largeConfig sets so many fields in each of so many items of so many lists.
func largeConfig(title string, lists, items, fields int) string {
	config := object{"name": "web", "title": title, "disk": []object{{"dev": "vdb", "cache": "default"}, {"dev": "vda"}}}
	for i := range lists {
		list := make([]object, items)
		for k := range list {
			list[k] = object{}
			for j := range fields {
				list[k][fmt.Sprint("field", j)] = fmt.Sprint("value-", k, "-", j)
			}
		}
		config[fmt.Sprint("list", i)] = list
	}
	return string(marshal(config))
}

// stopwatch adds up the time of a server's calls, and keeps the last request of each.
type stopwatch struct {
	tfprotov6.ProviderServer
	spent time.Duration
	calls map[string]func(context.Context)
}

func timed[Request, Response any](ctx context.Context, s *stopwatch, name string, req *Request,
	call func(context.Context, *Request) (*Response, error),
) (*Response, error) {
	s.calls[name] = func(ctx context.Context) { _, _ = timed(ctx, s, name, req, call) } // It succeeded the first time.
	start := time.Now()
	defer func() { s.spent += time.Since(start) }()
	return call(ctx, req)
}

func (s *stopwatch) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return timed(ctx, s, "plan", req, s.ProviderServer.PlanResourceChange)
}

func (s *stopwatch) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return timed(ctx, s, "apply", req, s.ProviderServer.ApplyResourceChange)
}

func (s *stopwatch) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return timed(ctx, s, "read", req, s.ProviderServer.ReadResource)
}

// BenchmarkOverhead reports the time spent in the wrapper as a share of that in
// the inner server, within the same calls: the plan and apply of an update, and a
// read. The inner server's API is a map in memory.
func BenchmarkOverhead(b *testing.B) {
	for _, size := range []struct {
		name                 string
		lists, items, fields int
	}{{"typical", 10, 2, 5}, {"full", lists, 1, fields}} {
		for _, name := range []string{"framework", "sdkv2"} {
			b.Run(size.name+"/"+name, func(b *testing.B) { overhead(b, name == "sdkv2", size.lists, size.items, size.fields) })
		}
	}
}

func overhead(b *testing.B, isSDK bool, lists, items, fields int) {
	a, inner := &api{}, &stopwatch{calls: map[string]func(context.Context){}}
	if isSDK {
		inner.ProviderServer = serveSDK(b, sdkResource(a, largeSDK()), nil)
	} else {
		inner.ProviderServer = providerserver.NewProtocol6(frameworkProvider{&frameworkVM{api: a, name: typeName, schema: largeFramework()}})()
	}
	outer := &stopwatch{ProviderServer: typedattr.Protocol6(inner, typedattr.Resources{typeName: {}}), calls: map[string]func(context.Context){}}
	c := &core{TB: b, server: withCachedSchema(outer), typeName: typeName}
	for _, title := range []string{"one", "two"} {
		require.Empty(b, c.tryApply(largeConfig(title, lists, items, fields)))
	}
	require.Empty(b, c.refresh())
	require.Equal(b, 1, a.updates)

	for _, call := range []string{"plan", "apply", "read"} {
		b.Run(call, func(b *testing.B) {
			inner.spent, outer.spent = 0, 0
			for b.Loop() {
				outer.calls[call](b.Context())
			}
			b.ReportMetric(100*float64(outer.spent-inner.spent)/float64(inner.spent), "%added")
		})
	}
}
