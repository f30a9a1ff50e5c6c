package typedattr_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	fw "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/terraform/typedattr"
)

// nested adds to both schemas so many lists, nested so deep, whose items have so many strings.
func (w *world) nested(lists, depth, fields int) {
	var fwList fw.Attribute
	var sdkList *sdk.Schema
	for range depth {
		fwItem, sdkItem := map[string]fw.Attribute{}, map[string]*sdk.Schema{}
		for j := range fields {
			fwItem[fmt.Sprint("field", j)], sdkItem[fmt.Sprint("field", j)] = fw.StringAttribute{Optional: true}, &sdk.Schema{Type: sdk.TypeString, Optional: true}
		}
		if fwList != nil {
			fwItem["inner"], sdkItem["inner"] = fwList, sdkList
		}
		fwList = fw.ListNestedAttribute{Optional: true, NestedObject: fw.NestedAttributeObject{Attributes: fwItem}}
		sdkList = &sdk.Schema{Type: sdk.TypeList, Optional: true, Elem: &sdk.Resource{Schema: sdkItem}}
	}
	for i := range lists {
		w.vm.schema.Attributes[fmt.Sprint("list", i)], w.resource.Schema[fmt.Sprint("list", i)] = fwList, sdkList
	}
}

// workload is a configuration that sets lists × items × depth × fields values.
type workload struct {
	lists, items, depth, fields int
	respelled                   int // how many of an item's fields the server puts in lower case
}

func (l workload) config(title string) string {
	config := object{"name": "Web", "title": title, "disk": []object{{"dev": "vdb", "cache": "default"}, {"dev": "vda"}}}
	for i := range l.lists {
		list := make([]object, l.items)
		for k := range list {
			for range l.depth {
				item := object{}
				if list[k] != nil {
					item["inner"] = []object{list[k]}
				}
				for j := range l.fields {
					item[fmt.Sprint("field", j)] = fmt.Sprint(map[bool]string{true: "VALUE-", false: "value-"}[j < l.respelled], k, "-", j)
				}
				list[k] = item
			}
		}
		config[fmt.Sprint("list", i)] = list
	}
	return string(marshal(config))
}

// stopwatch times the first of a server's calls, and keeps the last request of each kind.
type stopwatch struct {
	tfprotov6.ProviderServer
	first time.Duration
	calls map[string]func(context.Context)
}

func timed[Request, Response any](ctx context.Context, s *stopwatch, name string, req *Request,
	call func(context.Context, *Request) (*Response, error),
) (*Response, error) {
	s.calls[name] = func(ctx context.Context) { _, _ = timed(ctx, s, name, req, call) } // It succeeded the first time.
	start := time.Now()
	defer func() { s.first = cmp.Or(s.first, time.Since(start)) }()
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

// BenchmarkOverhead reports the time that the wrapper adds to the plan and the apply of an
// update, to a read and to a create, as a share of the provider's own for that call. Further calls
// to the provider count as added. The provider's API is a map in memory.
func BenchmarkOverhead(b *testing.B) {
	for _, c := range []struct {
		name string
		workload
	}{{"100", workload{10, 2, 1, 5, 0}}, {"3400", workload{100, 1, 1, 34, 0}}, {"3400-with-300-respelled", workload{100, 1, 1, 34, 3}}} {
		for _, name := range []string{"framework", "sdkv2"} {
			b.Run(c.name+"/"+name, func(b *testing.B) { measure(b, name == "sdkv2", c.workload) })
		}
	}
}

// BenchmarkGrowth shows in added-ms that the wrapper's time is linear in items and in depth.
func BenchmarkGrowth(b *testing.B) {
	for _, items := range []int{100, 400, 1600} {
		b.Run(fmt.Sprint("items-", items), func(b *testing.B) { measure(b, false, workload{1, items, 1, 2, 1}) })
	}
	for _, depth := range []int{4, 8, 16} {
		b.Run(fmt.Sprint("depth-", depth), func(b *testing.B) { measure(b, false, workload{1, 8, depth, 2, 1}) })
	}
}

func measure(b *testing.B, isSDK bool, load workload) {
	w := newWorld(b, isSDK, alone)
	w.nested(load.lists, load.depth, load.fields)
	w.api.rewrite = func(vm object) {
		maps.Copy(vm, clone(object{"all": json.RawMessage(strings.ReplaceAll(string(marshal(vm)), "VALUE", "value"))})["all"].(object))
	}
	inner := &stopwatch{ProviderServer: w.serve(b, nil), calls: map[string]func(context.Context){}}
	outer := &stopwatch{ProviderServer: typedattr.Protocol6(inner, typedattr.Resources{typeName: {}}), calls: map[string]func(context.Context){}}
	w.Use(outer)
	require.Empty(b, w.Apply(w.Plan(load.config("one"))).Errors)
	outer.calls["create"] = outer.calls["apply"]
	require.Empty(b, w.Apply(w.Plan(load.config("two"))).Errors)
	require.Empty(b, w.Refresh().Errors)
	require.Equal(b, 1, w.api.updates)

	for _, call := range []string{"plan", "apply", "read", "create"} {
		b.Run(call, func(b *testing.B) {
			// The median leaves out the rounds that the rest of the machine disturbed.
			var own, added []time.Duration
			for b.Loop() {
				inner.first, outer.first = 0, 0
				outer.calls[call](b.Context())
				own, added = append(own, inner.first), append(added, outer.first-inner.first)
			}
			b.ReportMetric(100*float64(median(added))/float64(median(own)), "%added")
			b.ReportMetric(median(added).Seconds()*1000, "added-ms")
		})
	}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}
