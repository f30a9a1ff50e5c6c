package sdkattr

import (
	"context"
	"fmt"
	"maps"
	"regexp"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/pvecpu"
	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/internal/cpublock"
	"github.com/computekit/computekit/terraform/internal/wording"
)

const (
	proxmoxBlock = "cpu"
	// unitsSet names the attribute that says whether the user set units. It is null
	// in older state, where they may be the guest's own.
	unitsSet = "cpu_units_set"
)

// proxmoxField is one attribute of the block.
type proxmoxField struct {
	name        string
	key         string    // in the guest's config
	field       cpu.Field // for its effect, and for what validation says about it
	absent      any       // what a guest without the key has, which gives the type too
	validate    func(value any, key string) ([]string, []error)
	description string
}

var proxmoxFields = []proxmoxField{
	{"architecture", "arch", cpu.FieldArch, "", validation.StringInSlice([]string{"", "aarch64", "x86_64"}, false),
		"The guest's architecture. Only root@pam may change it."},
	{"cores", "cores", cpu.FieldCores, 1, validation.IntBetween(1, 2304), "The number of cores in a socket."},
	{"flags", "cpu", cpu.FieldFeatures, []any{}, validation.StringMatch(signedFlag, "a flag is + or - and a name, such as +aes"),
		"CPU flags to switch on or off, such as `+aes` and `-pcid`."},
	{"hotplugged", "vcpus", cpu.FieldOnline, 0, validation.IntBetween(0, 2304), "The number of vCPUs that run. 0 is all of them."},
	{"limit", "cpulimit", cpu.FieldLimit, 0.0, validation.FloatBetween(0, 128),
		"The most CPU time that the guest may use, in host CPUs. 0 is no limit."},
	{"numa", "numa", cpu.FieldNUMA, false, nil, "Whether the guest sees NUMA nodes."},
	{"sockets", "sockets", cpu.FieldSockets, 1, validation.IntBetween(1, 16), "The number of sockets."},
	{"type", "cpu", cpu.FieldModel, "kvm64", validateProxmoxType, "The CPU model, such as `host`, `x86-64-v2-AES` or `custom-NAME`."},
	{"units", "cpuunits", cpu.FieldShares, 0, validation.IntBetween(1, 262144), "The guest's CPU weight against other guests."},
	{"affinity", "affinity", cpu.FieldAffinity, "", validateProxmoxAffinity,
		"The host CPUs that the guest may run on, such as `0-3,8`. Only root@pam may change it."},
}

// defaultOf returns what a configuration without the attribute gets.
func (b ProxmoxCPUBlock) defaultOf(f proxmoxField) any {
	switch {
	case f.name == "type":
		return "qemu64"
	case f.name == "architecture" && b.OlderDefaults:
		return "x86_64"
	case f.name == "units" && b.OlderDefaults:
		return 1024
	}
	return f.absent
}

// followsGuest reports whether an attribute's default applies only to a new guest.
func (b ProxmoxCPUBlock) followsGuest(f proxmoxField) bool {
	if b.OlderDefaults {
		return f.name == "cores" || f.key == "cpu"
	}
	return f.name == "units"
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

// Wrap returns a copy of resource that has the block, in which neither the order of flags nor the
// spelling of affinity makes a diff. Beside it goes cpu_units_set, which tells the user's units from the guest's own.
func (b ProxmoxCPUBlock) Wrap(resource *schema.Resource) *schema.Resource {
	return wrapResource(resource, b.schemas, b.review, nil)
}

func (b ProxmoxCPUBlock) schemas() map[string]*schema.Schema {
	members := map[string]*schema.Schema{}
	for _, f := range proxmoxFields {
		s := optionalSchema(f.absent, f.description)
		s.Computed = b.followsGuest(f)
		if item, isList := s.Elem.(*schema.Schema); isList {
			item.ValidateFunc = f.validate
		} else if s.ValidateFunc = f.validate; !s.Computed {
			s.Default = b.defaultOf(f)
		}
		members[f.name] = s
	}
	members["flags"].DiffSuppressFunc = suppressFlagOrder
	members["affinity"].DiffSuppressFunc = func(_, before, after string, _ *schema.ResourceData) bool {
		return sameCPUList(before, after)
	}

	schemas := map[string]*schema.Schema{proxmoxBlock: blockSchema(members, "The guest's CPU.")}
	schemas[proxmoxBlock].Computed = b.OlderDefaults
	if !b.OlderDefaults {
		// A Computed attribute could not show that it was deleted.
		members["units"].Computed, members["units"].DiffSuppressFunc = false, suppressGuestUnits
		schemas[unitsSet] = &schema.Schema{Type: schema.TypeBool, Computed: true, Description: "Whether `cpu.units` is configured."}
	}
	return schemas
}

// configured returns an attribute as the user wrote it.
func configured(d resourceReader, name string) cty.Value {
	return rawAttribute(rawBlock(d.GetRawConfig(), proxmoxBlock), name)
}

func isConfigured(d resourceReader, name string) bool { return !configured(d, name).IsNull() }

func suppressGuestUnits(_, _, _ string, d *schema.ResourceData) bool {
	wereTheUsers := rawAttribute(d.GetRawState(), unitsSet).RawEquals(cty.True)
	return !rawBlock(d.GetRawConfig(), proxmoxBlock).IsNull() && !isConfigured(d, "units") && !wereTheUsers
}

func suppressFlagOrder(_, _, _ string, d *schema.ResourceData) bool {
	// For a list that the configuration lacks, d.GetChange gives the state's twice.
	if flags := configured(d, "flags"); flags.IsNull() || !flags.IsWhollyKnown() || flags.LengthInt() == 0 {
		return false
	}
	before, after := d.GetChange(proxmoxBlock + ".0.flags")
	return maps.Equal(flagsOf(before), flagsOf(after))
}

func (b ProxmoxCPUBlock) review(ctx context.Context, d *schema.ResourceDiff, _ any) error {
	c := &cpublock.Block{FieldNames: map[cpu.Field]string{cpu.FieldVCPUs: "cores"}}
	c.Name = proxmoxBlock
	before, after := proxmoxBlocks(d)
	changed := b.changed(before, after)
	// Older state must plan clean, so it learns this with the block's next change.
	unitsWereDeleted := !isConfigured(d, "units") && d.Get(unitsSet) == true
	blockChanges := len(changed) > 0 || d.Id() == "" || unitsWereDeleted
	if blockChanges && !b.OlderDefaults {
		c.Fail(d.SetNew(unitsSet, isConfigured(d, "units")))
	}
	if len(changed) > 0 {
		b.validate(c, d, after)
	}
	var pending []string
	for _, f := range changed {
		if d.Id() != "" && proxmoxattr.CPU().Fields[f.field].Effect == computeattr.PowerCycle {
			pending = append(pending, f.name)
		}
	}
	if before == nil && pending != nil {
		pending = []string{"what differs from the guest"}
	}
	c.WarnAbout(wording.PowerCycle, pending)
	return report(ctx, &c.Call)
}

// validate checks the known attributes together.
func (b ProxmoxCPUBlock) validate(c *cpublock.Block, d resourceReader, planned proxmoxValues) {
	known := proxmoxValues{}
	for _, f := range proxmoxFields {
		if c.FieldNames[f.field] = f.name; configured(d, f.name).IsWhollyKnown() {
			known[f.name] = planned[f.name]
		}
	}
	// A core count that a clone will inherit reads as zero.
	if known["sockets"] == nil || known["cores"] == nil || known["cores"] == 0 {
		delete(known, "hotplugged")
	}
	plan := c.CheckPlan(planProxmox(b.filled(known), proxmoxFields, computeattr.Blob{}))
	if spec, err := proxmoxattr.DecodeCPU(plan.Merged()); err != nil {
		c.NoteFaults(nil, err)
	} else {
		c.NoteFaults(proxmoxattr.CPU().Validate(spec))
	}
}
