package sdkattr

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/pvecpu"
	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

const (
	proxmoxBlockName = "cpu"
	// unitsSet names the attribute that says whether the user set units. It is null
	// in older state, where they may be the guest's own.
	unitsSet = "cpu_units_set"
)

func proxmoxLifecycle() lifecycle.Lifecycle {
	return lifecycle.Lifecycle{Name: proxmoxBlockName, Planner: proxmoxattr.Rules(), Empty: lifecycle.EmptyIsValid}
}

// proxmoxField is one attribute of the block.
type proxmoxField struct {
	name  string
	key   string    // in the guest's config
	field cpu.Field // for its effect, and for what validation says about it
	typ   schema.ValueType
	// absent is what a guest without the key has, and unset is what a
	// configuration without the attribute gets.
	absent, unset any
	// computed makes unset apply only to a new guest.
	computed    bool
	validate    func(value any, key string) ([]string, []error)
	description string
}

func (b ProxmoxCPUBlock) fields() []proxmoxField {
	architecture, units := "", 0
	if b.OlderDefaults {
		architecture, units = "x86_64", 1024
	}
	return []proxmoxField{
		{"architecture", "arch", cpu.FieldArch, schema.TypeString, "", architecture, false,
			validation.StringInSlice([]string{"", "aarch64", "x86_64"}, false), "The guest's architecture. Only root@pam may change it."},
		{"cores", "cores", cpu.FieldCores, schema.TypeInt, 1, 1, b.OlderDefaults,
			validation.IntBetween(1, 2304), "The number of cores in a socket."},
		{"flags", "cpu", cpu.FieldFeatures, schema.TypeList, []any{}, []any{}, b.OlderDefaults,
			validation.StringMatch(signedFlag, "a flag is + or - and a name, such as +aes"), "CPU flags to switch on or off, such as `+aes` and `-pcid`."},
		{"hotplugged", "vcpus", cpu.FieldOnline, schema.TypeInt, 0, 0, false,
			validation.IntBetween(0, 2304), "The number of vCPUs that run. 0 is all of them."},
		{"limit", "cpulimit", cpu.FieldLimit, schema.TypeFloat, 0.0, 0.0, false,
			validation.FloatBetween(0, 128), "The most CPU time that the guest may use, in host CPUs. 0 is no limit."},
		{"numa", "numa", cpu.FieldNUMA, schema.TypeBool, false, false, false,
			nil, "Whether the guest sees NUMA nodes."},
		{"sockets", "sockets", cpu.FieldSockets, schema.TypeInt, 1, 1, false,
			validation.IntBetween(1, 16), "The number of sockets."},
		{"type", "cpu", cpu.FieldModel, schema.TypeString, "kvm64", "qemu64", b.OlderDefaults,
			validateProxmoxType, "The CPU model, such as `host`, `x86-64-v2-AES` or `custom-NAME`."},
		{"units", "cpuunits", cpu.FieldShares, schema.TypeInt, 0, units, !b.OlderDefaults,
			validation.IntBetween(1, 262144), "The guest's CPU weight against other guests."},
		{"affinity", "affinity", cpu.FieldAffinity, schema.TypeString, "", "", false,
			validateProxmoxAffinity, "The host CPUs that the guest may run on, such as `0-3,8`. Only root@pam may change it."},
	}
}

var signedFlag = regexp.MustCompile(`^[+-][A-Za-z0-9._-]+$`)

func validateProxmoxType(value any, key string) ([]string, []error) {
	if name, _ := value.(string); !pvecpu.IsModelName(name) {
		return nil, []error{fmt.Errorf("%s: %q is no model name: use letters, digits, dots, dashes and underscores", key, name)}
	}
	return nil, nil
}

func validateProxmoxAffinity(value any, key string) ([]string, []error) {
	config, err := computeattr.From(map[string]any{"affinity": value})
	if err == nil {
		_, err = proxmoxattr.DecodeCPU(config)
	}
	if err != nil {
		return nil, []error{fmt.Errorf("%s: %w", key, err)}
	}
	return nil, nil
}

// Wrap returns a copy of resource that has the block. It adds:
//
//   - The block's schema, in which neither the order of flags nor the spelling
//     of affinity makes a diff.
//   - cpu_units_set, Computed, which tells the user's units from the guest's own.
//   - A CustomizeDiff, ahead of the resource's own. It refuses more hotplugged
//     vCPUs than the topology holds, and gives the warnings that [WithWarnings]
//     prints: for a power cycle, and for a model or flag that may not exist.
//   - The prior state whenever Update fails, so that the change is planned again.
func (b ProxmoxCPUBlock) Wrap(resource *schema.Resource) *schema.Resource {
	return wrapResource(resource, b.schemas, b.customizeDiff, nil)
}

func (b ProxmoxCPUBlock) schemas() map[string]*schema.Schema {
	members := map[string]*schema.Schema{}
	for _, f := range b.fields() {
		s := &schema.Schema{Type: f.typ, Optional: true, Computed: f.computed, Description: f.description}
		if f.typ == schema.TypeList {
			s.Elem = &schema.Schema{Type: schema.TypeString, ValidateFunc: f.validate}
		} else if s.ValidateFunc = f.validate; !f.computed {
			s.Default = f.unset
		}
		members[f.name] = s
	}
	members["flags"].DiffSuppressFunc = suppressFlagOrder
	members["affinity"].DiffSuppressFunc = func(_, before, after string, _ *schema.ResourceData) bool { return sameCPUList(before, after) }

	schemas := map[string]*schema.Schema{proxmoxBlockName: {
		Type:        schema.TypeList,
		Optional:    true,
		Computed:    b.OlderDefaults,
		MaxItems:    1,
		Description: "The guest's CPU.",
		Elem:        &schema.Resource{Schema: members},
	}}
	if !b.OlderDefaults {
		// A Computed attribute could not show that it was deleted.
		members["units"].Computed, members["units"].DiffSuppressFunc = false, suppressGuestUnits
		schemas[unitsSet] = &schema.Schema{Type: schema.TypeBool, Computed: true, Description: "Whether `cpu.units` is configured, so that deleting it resets it."}
	}
	return schemas
}

func suppressGuestUnits(_, _, _ string, d *schema.ResourceData) bool {
	block := rawBlock(d.GetRawConfig(), proxmoxBlockName)
	return !block.IsNull() && rawAttribute(block, "units").IsNull() && !rawAttribute(d.GetRawState(), unitsSet).RawEquals(cty.True)
}

func suppressFlagOrder(_, _, _ string, d *schema.ResourceData) bool {
	// For a list that the configuration lacks, d.GetChange gives the state's twice.
	configured := rawAttribute(rawBlock(d.GetRawConfig(), proxmoxBlockName), "flags")
	if configured.IsNull() || !configured.IsWhollyKnown() || configured.LengthInt() == 0 {
		return false
	}
	before, after := d.GetChange(proxmoxBlockName + ".0.flags")
	return maps.Equal(flagsOf(before), flagsOf(after))
}

func (b ProxmoxCPUBlock) customizeDiff(ctx context.Context, d *schema.ResourceDiff, _ any) error {
	before, after := proxmoxBlocks(d)
	changed := b.changed(before, after)
	isSet := !rawAttribute(rawBlock(d.GetRawConfig(), proxmoxBlockName), "units").IsNull()
	// Older state must plan clean, so it learns this with the block's next change.
	unitsWereDeleted := !isSet && d.Get(unitsSet) == true
	blockChanges := len(changed) > 0 || d.Id() == "" || unitsWereDeleted
	if blockChanges && !b.OlderDefaults {
		if err := d.SetNew(unitsSet, isSet); err != nil {
			return err
		}
	}
	if len(changed) == 0 {
		return nil
	}
	if configured := rawBlock(d.GetRawConfig(), proxmoxBlockName); after != nil && configured.IsKnown() {
		known := maps.Clone(after)
		maps.DeleteFunc(known, func(name string, _ any) bool { return !rawAttribute(configured, name).IsWhollyKnown() })
		// A core count that a clone will inherit reads as zero.
		if known["sockets"] == nil || known["cores"] == nil || known["cores"] == 0 {
			delete(known, "hotplugged")
		}
		if err := b.validate(ctx, known); err != nil {
			return err
		}
	}
	var pending []string
	for _, f := range changed {
		if proxmoxattr.CPU().Fields[f.field].Effect == computeattr.PowerCycle {
			pending = append(pending, f.name)
		}
	}
	if before == nil && pending != nil {
		pending = []string{"what differs from the guest"}
	}
	if d.Id() != "" && pending != nil {
		warn(ctx, proxmoxLifecycle().PowerCycleWarning(pending)...)
	}
	return nil
}

// validate checks the attributes together, and speaks of them by the block's names.
func (b ProxmoxCPUBlock) validate(ctx context.Context, block proxmoxValues) error {
	nameOf := func(field cpu.Field) string {
		fields := b.fields()
		if i := slices.IndexFunc(fields, func(f proxmoxField) bool { return f.field == field }); i >= 0 {
			return proxmoxBlockName + "." + fields[i].name
		}
		return proxmoxBlockName
	}
	var spec cpu.Spec
	var warnings []cpu.Warning
	plan, err := planProxmox(b.filled(block), b.fields(), computeattr.Blob{})
	if err == nil {
		spec, err = proxmoxattr.DecodeCPU(plan.Merged())
	}
	if err == nil {
		warnings, err = proxmoxattr.CPU().Validate(spec)
	}
	for _, w := range warnings {
		warn(ctx, lifecycle.Diagnostic{Summary: "Check " + nameOf(w.Field), Detail: w.Message})
	}
	if fault, ok := errors.AsType[*cpu.FieldError](err); ok {
		return cty.GetAttrPath(proxmoxBlockName).IndexInt(0).NewErrorf("Invalid %s: %s", nameOf(fault.Field), fault.Err)
	}
	return err
}
