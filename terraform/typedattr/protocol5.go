package typedattr

import (
	"context"
	"maps"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/hashicorp/terraform-plugin-mux/tf6to5server"

	"github.com/computekit/computekit/terraform/typedattr/internal/wrapper"
)

// Protocol5 wraps a protocol 5 server. The result has the same optional
// interfaces as server: list resources and actions.
func Protocol5(server tfprotov5.ProviderServer, resources Resources) tfprotov5.ProviderServer {
	type (
		base    = tfprotov5.ProviderServer
		lists   = tfprotov5.ListResourceServer
		actions = tfprotov5.ActionServer
	)
	w := &wrapper5{ProviderServer: server, resources: maps.Clone(resources)}
	w.translated = sync.OnceValues(w.translate)
	l, hasLists := server.(lists)
	a, hasActions := server.(actions)
	switch {
	case hasLists && hasActions:
		return struct {
			base
			lists
			actions
		}{w, l, a}
	case hasLists:
		return struct {
			base
			lists
		}{w, l}
	case hasActions:
		return struct {
			base
			actions
		}{w, a}
	}
	return w
}

// wrapper5 sends the calls that the wrapper changes through its protocol 6 form,
// and all others straight to the provider.
type wrapper5 struct {
	tfprotov5.ProviderServer
	resources  Resources
	translated func() (tfprotov5.ProviderServer, error)
}

func (w *wrapper5) translate() (tfprotov5.ProviderServer, error) {
	upgraded, err := tf5to6server.UpgradeServer(context.Background(), func() tfprotov5.ProviderServer { return w.ProviderServer })
	if err != nil {
		return nil, err
	}
	wrapped := wrapper.New(upgraded, w.resources)
	return tf6to5server.DowngradeServer(context.Background(), func() tfprotov6.ProviderServer { return wrapped })
}

func route[Request, Response any](ctx context.Context, w *wrapper5, typeName string, req *Request,
	call func(tfprotov5.ProviderServer, context.Context, *Request) (*Response, error),
) (*Response, error) {
	if _, isWrapped := w.resources[typeName]; !isWrapped {
		return call(w.ProviderServer, ctx, req)
	}
	server, err := w.translated()
	if err != nil {
		return nil, err
	}
	return call(server, ctx, req)
}

func (w *wrapper5) ReadResource(ctx context.Context, req *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	return route(ctx, w, req.TypeName, req, tfprotov5.ProviderServer.ReadResource)
}

func (w *wrapper5) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	return route(ctx, w, req.TypeName, req, tfprotov5.ProviderServer.PlanResourceChange)
}

func (w *wrapper5) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	return route(ctx, w, req.TypeName, req, tfprotov5.ProviderServer.ApplyResourceChange)
}

func (w *wrapper5) MoveResourceState(ctx context.Context, req *tfprotov5.MoveResourceStateRequest) (*tfprotov5.MoveResourceStateResponse, error) {
	return route(ctx, w, req.TargetTypeName, req, tfprotov5.ProviderServer.MoveResourceState)
}

func (w *wrapper5) ImportResourceState(ctx context.Context, req *tfprotov5.ImportResourceStateRequest) (*tfprotov5.ImportResourceStateResponse, error) {
	return route(ctx, w, req.TypeName, req, tfprotov5.ProviderServer.ImportResourceState)
}
