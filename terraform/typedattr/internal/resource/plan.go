package resource

import (
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// Change is a create or an update, as Terraform states it. Prior is nil for a create.
type Change struct {
	Config, Prior, Planned *tree.Value
	Record                 Record
}

// MendZeros corrects an SDKv2 plan in place, and reports whether it had to.
// An empty plan of a state that the provider wrote alone stays empty.
func (t *Type) MendZeros(c Change) bool {
	return c.Record.Legacy && (c.Record.Owns() || !tree.Equal(c.Planned, c.Prior)) &&
		mendZeros(t.Shape, sources{planned: c.Planned, config: c.Config, prior: c.Prior})
}

// comparison is a change as the lifecycle takes it.
type comparison struct {
	*operation
	Change
	wanted, owned *value
	read, remote  *value
	prior         lifecycle.Record
	config        computeattr.Blob
}

func (t *Type) compare(c Change) (comparison, error) {
	o, r := t.start(c.Record), c.Record
	k := comparison{operation: o, Change: c, read: r.read}
	k.wanted = o.wanted(t.Shape, sources{planned: c.Planned, config: c.Config, prior: c.Prior, applied: r.applied})
	isKnown := !k.wanted.HasUnknown()
	if !r.Owns() {
		k.read = c.Prior
	}
	o.align(t.Shape, k.wanted, r.owned(t.Shape), k.read, []*value{r.applied, r.echo, r.arrived})
	k.owned = r.owned(t.Shape)
	if c.Prior != nil {
		k.remote = o.seen(t.Shape, k.read, outlook{k.wanted, r.applied, k.owned, r.echo}, false)
		k.prior = o.recall(r)
		k.prior.Remote = new(o.blob(k.remote))
	}
	if k.config = o.blob(k.wanted); c.Prior != nil && k.config.Equal(k.prior.Owned) {
		// The lifecycle leaves drift alone unless it is in what the user owns.
		k.prior, _ = t.life.Refresh(k.prior, *k.prior.Remote) // The refresh has given its warnings.
	}
	if isKnown && o.err == nil {
		_, o.err = t.declared.Initial(k.config)
	}
	return k, t.life.Wrap(o.err)
}

// isIdle reports whether the machine needs nothing. If the plan has only unknown
// values, the provider asked for the update, and knows why.
func (k comparison) isIdle(plan computeattr.Plan) bool {
	return plan.IsEmpty() && !k.unknown && !tree.Allows(k.Planned, k.Prior)
}

// Review returns the paths that need a new machine, given those that the provider
// names, and the plan's warnings.
func (t *Type) Review(c Change, replace []*tftypes.AttributePath) ([]*tftypes.AttributePath, []lifecycle.Diagnostic, error) {
	k, err := t.compare(c)
	if err != nil || c.Prior == nil {
		return replace, t.StrayRules(), err
	}
	review, err := t.life.Review(k.prior, k.config)
	if err != nil {
		return replace, nil, err
	}
	// The provider compared spellings, and values that are not the user's.
	if !tree.Allows(c.Planned, c.Prior) {
		changes := each(review.Plan.Changes(), func(c computeattr.Change) []string { return steps(c.Path) })
		replace = slices.DeleteFunc(slices.Clone(replace), func(path *tftypes.AttributePath) bool {
			return k.isIdle(review.Plan) || !valueAt(c.Planned, path).HasUnknown() &&
				!slices.ContainsFunc(changes, func(change []string) bool { return overlaps(t.Shape, path.Steps(), change) })
		})
	}
	for _, pointer := range review.Replace {
		replace = append(replace, t.differing(steps(pointer), c.Prior, c.Planned))
	}
	if !c.Record.Owns() && len(replace) == 0 {
		review.Warnings = append(review.Warnings, t.unownedWarning(k.dropped(t.Shape, "", k.remote, k.wanted, c.Planned))...)
	}
	return replace, review.Warnings, nil
}

func steps(pointer string) []string {
	names, _ := computeattr.SplitPointer(pointer) // It is the planner's.
	return names
}

// valueAt stops at a set, whose items a path names by their values.
func valueAt(v *value, path *tftypes.AttributePath) *value {
	for _, step := range path.Steps() {
		if v.Is(tree.Unknown) {
			return v
		}
		switch step := step.(type) {
		case tftypes.AttributeName:
			v = v.Get(string(step))
		case tftypes.ElementKeyString:
			v = v.Get(string(step))
		case tftypes.ElementKeyInt:
			v = v.At(int(step))
		default:
			return v
		}
	}
	return v
}

// overlaps reports whether one path is at or beneath the other. Positions do not
// count: the provider paired the items by position, and the planner did not.
func overlaps(s *shape, path []tftypes.AttributePathStep, change []string) bool {
	if len(path) == 0 || len(change) == 0 || s == nil || change[0] == tree.OrderKey {
		return true
	}
	switch path[0].(type) {
	case tftypes.AttributeName, tftypes.ElementKeyString:
		if !path[0].Equal(tftypes.AttributeName(change[0])) && !path[0].Equal(tftypes.ElementKeyString(change[0])) {
			return false
		}
	}
	return overlaps(s.Child(change[0]), path[1:], change[1:])
}

// differing returns as much of a change's path as leads to a difference between
// the two states. Terraform ignores a path that does not.
func (t *Type) differing(change []string, prior, planned *value) *tftypes.AttributePath {
	path, s := tftypes.NewAttributePath(), t.Shape
	for _, name := range change {
		if prior == nil || planned == nil || prior.Kind != planned.Kind || s.Leaf || s.IsSet || s.Child(name) == nil {
			break
		}
		before, after, next := prior.Get(name), planned.Get(name), path.WithAttributeName(name)
		if i, err := strconv.Atoi(name); s.Kind == tree.List && err == nil {
			before, after, next = prior.At(i), planned.At(i), path.WithElementKeyInt(i)
		} else if s.Fields == nil {
			next = path.WithElementKeyString(name)
		}
		if tree.Equal(before, after) {
			break
		}
		path, s, prior, planned = next, s.Child(name), before, after
	}
	if len(path.Steps()) > 0 {
		return path
	}
	name := slices.IndexFunc(s.Names, func(name string) bool { return !tree.Equal(prior.Get(name), planned.Get(name)) })
	return path.WithAttributeName(s.Names[max(name, 0)])
}

// dropped returns the paths that the plan shows as removed.
func (k comparison) dropped(s *shape, path string, seen, wanted, planned *value) (paths []string) {
	if wanted == nil {
		if seen == nil || seen.IsZero() || s.Computed || planned != nil && !planned.IsZero() {
			return nil
		}
		return []string{path}
	}
	if s.Leaf || k.whole[s] {
		return nil
	}
	for _, name := range seen.Names() {
		paths = append(paths, k.dropped(s.Child(name), path+computeattr.Pointer(name), seen.Get(name), wanted.Get(name), planned.Get(name))...)
	}
	for j, item := range seen.Elements() {
		i := item.Linked().Tag - 1
		paths = append(paths, k.dropped(s.Element, path+"/"+strconv.Itoa(j), item, wanted.At(i), planned.At(i))...)
	}
	return paths
}

func (t *Type) unownedWarning(paths []string) []lifecycle.Diagnostic {
	if len(paths) == 0 {
		return nil
	}
	return t.life.Warning("nothing will be removed from the machine",
		"The state was imported, or written by another version of the provider, and does not say which values are yours. These only leave the state: "+
			lifecycle.List(paths)+". To remove one, keep it in the configuration for one apply that changes something else, and drop it then.")
}
