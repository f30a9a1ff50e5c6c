package sdkattr

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// WithWarnings serves provider so that Terraform prints this package's
// plan-time warnings, such as "/cpus takes effect after a power cycle". The SDK
// gives a CustomizeDiff function no way to warn, so without it they reach only
// the provider's log.
//
// Use the result wherever provider.GRPCProvider would go: as the
// GRPCProviderFunc of plugin.ServeOpts, or as an argument of
// tf5muxserver.NewMuxServer.
func WithWarnings(provider *schema.Provider) func() tfprotov5.ProviderServer {
	return func() tfprotov5.ProviderServer {
		return warningServer{schema.NewGRPCProviderServer(provider)}
	}
}

// warningServer embeds the SDK's own type, not the interface, so that it keeps
// the optional methods of whichever SDK version the provider is built with.
type warningServer struct{ *schema.GRPCProviderServer }

func (s warningServer) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	var collected warnings
	resp, err := s.GRPCProviderServer.PlanResourceChange(context.WithValue(ctx, warningsKey{}, &collected), req)
	if resp != nil {
		resp.Diagnostics = append(resp.Diagnostics, collected.diagnostics...)
	}
	return resp, err
}

type warningsKey struct{}

// warnings collects the warnings of one request.
type warnings struct {
	mu          sync.Mutex
	diagnostics []*tfprotov5.Diagnostic
}

// warn reports warnings from a CustomizeDiff function. It names no attribute,
// because Terraform would quote that line of the configuration, secrets and all.
func warn(ctx context.Context, found ...lifecycle.Diagnostic) {
	collected, ok := ctx.Value(warningsKey{}).(*warnings)
	for _, w := range found {
		if !ok {
			tflog.Warn(ctx, w.Summary+": "+w.Detail)
			continue
		}
		collected.mu.Lock()
		collected.diagnostics = append(collected.diagnostics,
			&tfprotov5.Diagnostic{Severity: tfprotov5.DiagnosticSeverityWarning, Summary: w.Summary, Detail: w.Detail})
		collected.mu.Unlock()
	}
}
