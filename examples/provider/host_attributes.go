package main

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

var hostAttributes = sdkattr.Attribute{
	Name:     "compute_attributes",
	RulesFor: hostRules[*schema.ResourceDiff],
	Visible:  showAttributes,
}

func hostRules[D interface{ Get(string) any }](ctx context.Context, d D, meta any) (_ computeattr.Rules, err error) {
	id, group, provider := d.Get("compute_resource_id").(int), d.Get("hostgroup_id").(int), ""
	if id == 0 && group != 0 {
		id, err = foremanOf(meta).computeResourceOf(ctx, group)
	}
	if id != 0 {
		provider, err = foremanOf(meta).providerOf(ctx, id)
	}
	return foremanattr.ForProvider(provider).Rules(), err
}

func initialAttributes(ctx context.Context, d *schema.ResourceData, meta any) (computeattr.Blob, error) {
	rules, err := hostRules(ctx, d, meta)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return hostAttributes.With(rules).Initial(d)
}

func changedAttributes(ctx context.Context, d *schema.ResourceData, meta any) (computeattr.Blob, error) {
	found, err := foremanOf(meta).host(ctx, http.MethodGet, d.Id(), foremanHost{})
	if err != nil {
		return computeattr.Blob{}, err
	}
	flavor := foremanattr.ForProvider(found.Provider)
	plan, err := hostAttributes.With(flavor.Rules()).Plan(d, found.Attributes)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return flavor.UpdateRequest(plan)
}
