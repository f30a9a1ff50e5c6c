package sdkattr

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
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
	var collected []*tfprotov5.Diagnostic
	resp, err := s.GRPCProviderServer.PlanResourceChange(context.WithValue(ctx, warningsKey{}, &collected), req)
	if resp != nil {
		resp.Diagnostics = append(resp.Diagnostics, collected...)
	}
	return resp, err
}

type warningsKey struct{}

// warn reports warnings from a CustomizeDiff function. It names no attribute,
// because Terraform would quote that line of the configuration, secrets and all.
func warn(ctx context.Context, found ...lifecycle.Diagnostic) {
	collected, isCollecting := ctx.Value(warningsKey{}).(*[]*tfprotov5.Diagnostic)
	for _, w := range found {
		if isCollecting {
			*collected = append(*collected, &tfprotov5.Diagnostic{Severity: tfprotov5.DiagnosticSeverityWarning, Summary: w.Summary, Detail: w.Detail})
		} else {
			tflog.Warn(ctx, w.Summary+": "+w.Detail)
		}
	}
}

func diagnostics(found []lifecycle.Diagnostic, err error) diag.Diagnostics {
	diags := diag.FromErr(err)
	for _, each := range found {
		severity := diag.Warning
		if each.IsError {
			severity = diag.Error
		}
		diags = append(diags, diag.Diagnostic{Severity: severity, Summary: each.Summary, Detail: each.Detail})
	}
	return diags
}
