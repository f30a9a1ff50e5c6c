package sdkattr

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/cpublock"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// CPUBlock is a typed block through which the user owns some fields of a
// guest's CPU. An unset field is neither sent nor compared, zero and false are
// values, model = "" is a reset, and so is deleting a field or the block.
//
// Add it to a resource with [CPUBlock.Wrap]. Then call [CPUBlock.Initial] in
// Create, [CPUBlock.Refresh] in Read and [CPUBlock.Plan] in Update. Do not read
// it with d.Get, which cannot tell unset from zero.
//
// Import needs only [schema.ImportStatePassthroughContext]. An imported
// resource owns nothing until its first apply, which changes only what differs.
// The same goes for state that was written in any other way.
type CPUBlock struct {
	// Name is that of a top-level block. The default is "cpu".
	Name string
	// Platform gives the ranges, the defaults, and what each change needs.
	Platform cpu.Platform
	// Fields are the block's attributes. The default is all that Platform has.
	Fields []cpu.Field
	// Description is the block's documentation. There is a default.
	Description string
	// AllowEmpty says that an empty Spec is always a guest with every default. Otherwise
	// it may be a failed lookup: Refresh keeps the state, and Plan removes nothing.
	AllowEmpty bool
	// PlatformFor is for a platform that differs between resources. It chooses one
	// at plan time, as [Attribute.RulesFor] does; elsewhere, pass it to [CPUBlock.With].
	// Platform and Fields still give the schema, and should allow all that any has.
	PlatformFor func(ctx context.Context, d *schema.ResourceDiff, meta any) (cpu.Platform, error)
}

// Initial returns the validated Spec that Create should encode and send.
func (b CPUBlock) Initial(d *schema.ResourceData) (cpu.Spec, error) {
	prior, approved, err := b.approved(d)
	if err != nil {
		return cpu.Spec{}, err
	}
	spec, err := b.shared().Initial(approved)
	if err != nil {
		return cpu.Spec{}, err
	}
	return spec, b.noteApplied(d, prior, approved)
}

// Plan returns what Update should do, given a fresh read of the CPU. It comes
// from [cpu.Platform.Diff], and is empty when only other attributes change.
//
// It is an error if the platform refuses the change, or if it needs a new machine,
// which Terraform did not plan because it had an older read.
func (b CPUBlock) Plan(d *schema.ResourceData, remote cpu.Spec) (computeattr.Plan, error) {
	prior, approved, err := b.approved(d)
	if err = cmp.Or(err, b.refuseOverlap(d)); err != nil {
		return computeattr.Plan{}, err
	}
	plan, begun, err := b.shared().Plan(prior, approved, remote, slices.Collect(maps.Values(siblings(d.GetRawPlan())))...)
	if err != nil {
		return plan, err
	}
	return plan, b.begin(d, begun, approved)
}

func (b CPUBlock) begin(d *schema.ResourceData, begun cpublock.Record, approved cpublock.Values) error {
	noteBegun(d, b.shared().RecordName(), begun.String())
	if isPromised(d, b.shared().RecordName()) {
		return nil
	}
	return b.noteApplied(d, begun, approved)
}

// Refresh stores what Read got from the server. When Create or Update ends by
// calling Read, the fields keep their planned values, and the read is their echo:
// see [cpu.Platform.Diff].
func (b CPUBlock) Refresh(d *schema.ResourceData, remote cpu.Spec) diag.Diagnostics {
	if d.GetRawPlan().IsNull() {
		return diagnostics(b.refresh(d, remote))
	}
	return diagnostics(b.applied(d, remote))
}

func (b CPUBlock) applied(d *schema.ResourceData, remote cpu.Spec) ([]lifecycle.Diagnostic, error) {
	key := b.shared().RecordName()
	begun, approved, err := b.approved(d)
	if noted := begunRecord(d, key); noted != "" && err == nil {
		begun, err = b.shared().Load(noted)
	}
	if err != nil {
		return nil, err
	}
	record, warnings, err := b.shared().Applied(begun, approved, &remote)
	switch promised, _ := d.GetChange(key); {
	case err != nil:
		return nil, err
	case isPromised(d, b.shared().RecordName()):
		return warnings, d.Set(key, lifecycle.WithNewEcho(fmt.Sprint(promised), record))
	}
	return warnings, errors.Join(b.store(d, approved, remote), d.Set(key, record))
}

func (b CPUBlock) refresh(d *schema.ResourceData, remote cpu.Spec) ([]lifecycle.Diagnostic, error) {
	prior, state, err := b.chosenPrior(d)
	if err != nil {
		return nil, err
	}
	if d.GetRawState().IsNull() {
		prior = cpublock.ImportedMachine() // An importer is reading: the machine was not made here.
	}
	projection, record, warnings, err := b.shared().Refresh(prior, state, remote)
	if err != nil {
		return nil, err
	}
	return warnings, errors.Join(b.store(d, projection, remote), d.Set(b.shared().RecordName(), record))
}

func (b CPUBlock) shared() cpublock.Block {
	return cpublock.Block{Name: b.Name, Platform: b.Platform, Fields: b.Fields, Description: b.Description, AllowEmpty: b.AllowEmpty}
}

func (b CPUBlock) store(d *schema.ResourceData, owned cpublock.Values, remote cpu.Spec) error {
	if owned == nil {
		return d.Set(b.shared().Key(), nil)
	}
	padded, err := b.shared().Pad(owned, remote)
	if err != nil {
		return err
	}
	var list []map[string]any
	text, err := json.Marshal([]cpublock.Values{padded})
	if err = errors.Join(err, json.Unmarshal(text, &list)); err != nil {
		return err
	}
	return d.Set(b.shared().Key(), list)
}

// noteApplied records that the fields are the user's, in case no read follows.
func (b CPUBlock) noteApplied(d *schema.ResourceData, prior cpublock.Record, owned cpublock.Values) error {
	record, _, err := b.shared().Applied(prior, owned, nil)
	if err != nil {
		return err
	}
	return d.Set(b.shared().RecordName(), record)
}

// refuseOverlap fails an update in which the block and an attribute give a key two values.
func (b CPUBlock) refuseOverlap(d *schema.ResourceData) error {
	if b.PlatformFor != nil || d.GetRawPlan().IsNull() {
		return nil
	}
	_, approved, err := b.approved(d)
	if err == nil {
		_, err = b.shared().Overlap(approved, siblings(d.GetRawPlan()))
	}
	return err
}

// approved returns the configuration that Create or Update is to carry out.
func (b CPUBlock) approved(d *schema.ResourceData) (cpublock.Record, cpublock.Values, error) {
	prior, _, err := b.chosenPrior(d)
	switch {
	case err != nil:
		return prior, nil, err
	case d.GetRawPlan().IsNull():
		return prior, nil, fmt.Errorf("%s: there is no plan to read; call Initial in Create and Plan in Update, "+
			"and test them through Terraform or schema.NewGRPCProviderServer", b.shared().Key())
	case isPromised(d, b.shared().RecordName()):
		return prior, prior.Values, nil
	}
	config, err := b.expand(d.GetRawConfig())
	if err != nil {
		return prior, nil, err
	}
	planned, err := b.expand(d.GetRawPlan())
	return prior, b.shared().Approved(config, planned, prior), err
}

func (b CPUBlock) chosenPrior(d *schema.ResourceData) (cpublock.Record, cpublock.Values, error) {
	if b.PlatformFor != nil {
		return cpublock.Record{}, nil, lifecycle.Wrap(b.shared().Key(), lifecycle.ErrNotChosen)
	}
	return b.prior(d)
}

func (b CPUBlock) prior(d resourceReader) (cpublock.Record, cpublock.Values, error) {
	state, err := b.expand(d.GetRawState())
	if err != nil || d.GetRawState().IsNull() {
		return cpublock.NewMachine(), nil, err
	}
	record, err := b.shared().Load(rawText(rawAttribute(d.GetRawState(), b.shared().RecordName())))
	return record, state, err
}

// expand returns the block of a resource's raw configuration, plan or state.
func (b CPUBlock) expand(resource cty.Value) (cpublock.Values, error) {
	shared := b.shared()
	if !resource.Type().HasAttribute(shared.RecordName()) {
		return nil, fmt.Errorf("%s: the resource lacks this block; pass the resource through CPUBlock.Wrap", shared.Key())
	}
	block := rawBlock(resource, shared.Key())
	packed, err := msgpack.Marshal(block, block.Type())
	if err != nil {
		return nil, err
	}
	object, err := tfprotov5.DynamicValue{MsgPack: packed}.Unmarshal(shared.Shape().Type())
	if err != nil {
		return nil, err
	}
	return shared.Expand(object)
}
