package sdkattr

import (
	"context"
	"errors"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// WithWarnings serves provider so that Terraform prints this package's plan-time warnings. The
// SDK gives a CustomizeDiff function no way to warn, so otherwise they reach only the log.
// Use the result wherever provider.GRPCProvider would go.
func WithWarnings(provider *schema.Provider) func() tfprotov5.ProviderServer {
	return func() tfprotov5.ProviderServer {
		return warningServer{schema.NewGRPCProviderServer(provider)}
	}
}

// warningServer embeds the SDK's own type, not the interface, so that it keeps
// the optional methods of whichever SDK version the provider is built with.
type warningServer struct{ *schema.GRPCProviderServer }

func (s warningServer) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (
	*tfprotov5.PlanResourceChangeResponse, error,
) {
	var collected []*tfprotov5.Diagnostic
	resp, err := s.GRPCProviderServer.PlanResourceChange(context.WithValue(ctx, warningsKey{}, &collected), req)
	if resp != nil {
		resp.Diagnostics = append(resp.Diagnostics, collected...)
	}
	return resp, err
}

type warningsKey struct{}

// report ends a CustomizeDiff function. It returns the errors as one, at the field of the first. A
// warning names no attribute, because Terraform would quote that line of the configuration, secrets and all.
func report(ctx context.Context, c *lifecycle.Call) error {
	collected, isCollecting := ctx.Value(warningsKey{}).(*[]*tfprotov5.Diagnostic)
	var faults []error
	path := cty.GetAttrPath(c.Name).IndexInt(0)
	for _, each := range c.Found {
		switch text := each.Summary + ": " + each.Detail; {
		case each.IsError:
			if faults == nil && each.Field != "" {
				path = path.GetAttr(each.Field)
			}
			faults = append(faults, errors.New(text))
		case isCollecting:
			warning := tfprotov5.Diagnostic{Severity: tfprotov5.DiagnosticSeverityWarning, Summary: each.Summary, Detail: each.Detail}
			*collected = append(*collected, &warning)
		default:
			tflog.Warn(ctx, text)
		}
	}
	if faults == nil {
		return c.Err
	}
	return path.NewError(errors.Join(faults...))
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
