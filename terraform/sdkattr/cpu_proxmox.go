package sdkattr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/internal/pvecpu"
	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// ProxmoxCPUBlock is the cpu block of the bpg/proxmox provider's VM resource, whose configurations
// and state work unchanged. As there, an attribute that is left out has a default. The methods take
// a guest's config, as in the data member of the API's answer. A new provider is better served by [CPUBlock].
type ProxmoxCPUBlock struct {
	// OlderDefaults gives the defaults of April 2024: architecture is x86_64, and units is 1024,
	// which on a cgroup v2 host is ten times the usual weight. Deleting the block, cores,
	// flags or type then leaves the guest as it is.
	OlderDefaults bool
}

// Initial returns the CPU keys for the call that creates a guest, without those that would
// repeat the server's defaults. For a clone, use [ProxmoxCPUBlock.Plan] instead.
func (b ProxmoxCPUBlock) Initial(d *schema.ResourceData) (computeattr.Blob, error) {
	_, after := proxmoxBlocks(d)
	plan, err := planProxmox(b.filled(after), sendable(d, proxmoxFields, computeattr.Blob{}), computeattr.Blob{})
	return plan.Merged(), err
}

// Plan returns what Update should do, given a fresh read: pass it to [proxmoxattr.UpdateRequest].
// It has only the keys that change, and keeps the options of the cpu key that the block lacks.
func (b ProxmoxCPUBlock) Plan(d *schema.ResourceData, remote computeattr.Blob) (computeattr.Plan, error) {
	before, after := proxmoxBlocks(d)
	changed := b.changed(before, after)
	if before == nil {
		changed = slices.DeleteFunc(changed, func(f proxmoxField) bool { return b.followsGuest(f) && !isConfigured(d, f.name) })
	}
	plan, err := planProxmox(b.filled(after), sendable(d, changed, remote), remote)
	return plan, lifecycle.Wrap(proxmoxBlock, cmp.Or(err, lifecycle.Refusal(plan)))
}

// Refresh stores what Read got from the server. Without a block in the state
// the CPU is not managed, and nothing is stored, unless OlderDefaults is set.
func (b ProxmoxCPUBlock) Refresh(d *schema.ResourceData, remote computeattr.Blob) diag.Diagnostics {
	_, state := proxmoxBlocks(d)
	if state == nil && !b.OlderDefaults {
		return nil
	}
	stored, err := readProxmox(remote)
	if err != nil {
		return diag.FromErr(err)
	}
	state = b.filled(state)
	for _, f := range proxmoxFields {
		plan, err := planProxmox(state, []proxmoxField{f}, remote)
		if err != nil {
			return diag.FromErr(err)
		}
		// Existing state shows the block's default for a key that the guest lacks.
		_, present := remote.Get("/" + f.key)
		showsDefault := !present && f.same(state[f.name], b.defaultOf(f))
		if plan.IsEmpty() || showsDefault {
			stored[f.name] = state[f.name]
		}
	}
	return diag.FromErr(d.Set(proxmoxBlock, []any{stored}))
}

// proxmoxValues is the block as the SDK gives it. A missing block is nil.
type proxmoxValues = map[string]any

func proxmoxBlocks(d resourceReader) (before, after proxmoxValues) {
	only := func(list any) (values proxmoxValues) {
		if blocks, _ := list.([]any); len(blocks) > 0 {
			if values, _ = blocks[0].(proxmoxValues); values == nil {
				return proxmoxValues{} // The SDK may give cpu {} as nil.
			}
		}
		return values
	}
	prior, planned := d.GetChange(proxmoxBlock)
	return only(prior), only(planned)
}

// filled returns block with the defaults of what it lacks or has yet to compute.
func (b ProxmoxCPUBlock) filled(block proxmoxValues) proxmoxValues {
	values := proxmoxValues{}
	for _, f := range proxmoxFields {
		value := block[f.name]
		isYetToCompute := b.followsGuest(f) && (value == 0 || value == "")
		if value == nil || isYetToCompute {
			value = b.defaultOf(f)
		}
		values[f.name] = value
	}
	return values
}

// changed returns the attributes that a plan changes. A new block changes all.
func (b ProxmoxCPUBlock) changed(before, after proxmoxValues) []proxmoxField {
	isNew := before == nil && after != nil
	before, after = b.filled(before), b.filled(after)
	stays := func(f proxmoxField) bool { return !isNew && f.same(before[f.name], after[f.name]) }
	return slices.DeleteFunc(slices.Clone(proxmoxFields), stays)
}

// sendable leaves out an architecture that is only the block's default, where
// the guest has none: the server lets no one but root set the key.
func sendable(d resourceReader, fields []proxmoxField, remote computeattr.Blob) []proxmoxField {
	if _, present := remote.Get("/arch"); present || isConfigured(d, "architecture") {
		return fields
	}
	return slices.DeleteFunc(slices.Clone(fields), func(f proxmoxField) bool { return f.key == "arch" })
}

// planProxmox plans giving a guest the block's values of some fields.
func planProxmox(block proxmoxValues, fields []proxmoxField, remote computeattr.Blob) (computeattr.Plan, error) {
	actual, err := readProxmox(remote)
	if err != nil {
		return computeattr.Plan{}, err
	}
	wanted := maps.Clone(actual)
	for _, f := range fields {
		wanted[f.name] = block[f.name]
	}
	// With the guest's values as Previous, the block owns every flag, and none of the cpu key's other options.
	previous, previousErr := proxmoxKeys(actual, fields)
	config, configErr := proxmoxKeys(wanted, fields)
	plan, err := proxmoxattr.Rules().Plan(computeattr.Input{Previous: previous, Config: config, Remote: remote})
	return plan, cmp.Or(previousErr, configErr, err)
}

// proxmoxKeys leaves it to the preset to know the server's defaults, and that "" asks for removal.
func proxmoxKeys(block proxmoxValues, fields []proxmoxField) (computeattr.Blob, error) {
	keys := map[string]any{}
	for _, f := range fields {
		value := block[f.name]
		switch {
		case f.key == "cpu":
			model, _ := block["type"].(string)
			text, err := pvecpu.String{Type: model, Flags: flagsOf(block["flags"])}.Format()
			if err != nil {
				return computeattr.Blob{}, lifecycle.Wrap(f.name, err)
			}
			value = text
		case value == 0:
			value = ""
		case value == true:
			value = 1
		case value == false:
			value = 0
		}
		keys[f.key] = value
	}
	return computeattr.From(keys)
}

// readProxmox returns a guest's config as a block. Unlike proxmoxattr.DecodeCPU it
// takes a config that cannot boot, which the user may be about to mend.
func readProxmox(remote computeattr.Blob) (values proxmoxValues, err error) {
	values = proxmoxValues{}
	for _, f := range proxmoxFields {
		value, _ := remote.Get("/" + f.key)
		if values[f.name], err = f.read(value); err != nil {
			return nil, &computeattr.Error{Path: "/" + f.key, Err: err}
		}
	}
	return values, nil
}

func (f proxmoxField) read(value computeattr.Value) (any, error) {
	text := strings.TrimSpace(value.Text())
	switch {
	case text == "":
		return f.absent, nil
	case f.key == "cpu" && value.Kind() != computeattr.String:
		return nil, fmt.Errorf("must be a string, not a JSON %v", value.Kind())
	case f.name == "type":
		parsed, err := pvecpu.Parse(text)
		return parsed.Type, err
	}
	switch f.absent.(type) {
	case int:
		return strconv.Atoi(text)
	case float64:
		number, err := strconv.ParseFloat(text, 64)
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, errors.New("must be a finite number")
		}
		return number, err
	case bool:
		if on, ok := properties.Bool(text); ok {
			return on, nil
		}
		return nil, errors.New("must be a boolean, such as 0 or 1")
	case []any:
		parsed, err := pvecpu.Parse(text)
		return flagList(parsed.Flags), err
	}
	return text, nil
}

func (f proxmoxField) same(a, b any) bool {
	switch f.name {
	case "flags":
		return maps.Equal(flagsOf(a), flagsOf(b))
	case "affinity":
		return a == b || sameCPUList(fmt.Sprint(a), fmt.Sprint(b))
	}
	return a == b
}

// flagsOf reads a list of signed flags. As on the server, the last of a repeated flag wins.
func flagsOf(list any) map[string]bool {
	items, _ := list.([]any)
	flags := map[string]bool{}
	for _, item := range items {
		if flag, _ := item.(string); flag != "" {
			flags[flag[1:]] = flag[0] == '+'
		}
	}
	return flags
}

func flagList(flags map[string]bool) []any {
	list := []any{}
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		if flags[name] {
			list = append(list, "+"+name)
		} else {
			list = append(list, "-"+name)
		}
	}
	return list
}
