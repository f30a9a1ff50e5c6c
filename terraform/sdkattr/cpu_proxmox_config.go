package sdkattr

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/internal/pvecpu"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

// read returns a guest's config as a block. Unlike proxmoxattr.DecodeCPU it
// takes a config that cannot boot, which the user may be about to mend.
func (b ProxmoxCPUBlock) read(remote computeattr.Blob) (proxmoxValues, error) {
	model, err := readCPUString(remote)
	if err != nil {
		return nil, err
	}
	values := proxmoxValues{}
	for _, f := range b.fields() {
		value, _ := remote.Get("/" + f.key)
		switch {
		case strings.TrimSpace(value.Text()) == "":
			values[f.name] = f.absent
		case f.field == cpu.FieldModel:
			values[f.name] = model.Type
		case f.field == cpu.FieldFeatures:
			values[f.name] = flagList(model.Flags)
		default:
			if values[f.name], err = parseProxmoxValue(f.typ, value.Text()); err != nil {
				return nil, &computeattr.Error{Path: "/" + f.key, Err: err}
			}
		}
	}
	return values, nil
}

func readCPUString(remote computeattr.Blob) (pvecpu.String, error) {
	value, _ := remote.Get("/cpu")
	if kind := value.Kind(); kind != computeattr.Absent && kind != computeattr.String {
		return pvecpu.String{}, &computeattr.Error{Path: "/cpu", Err: fmt.Errorf("must be a string, not a JSON %v", kind)}
	}
	text := strings.TrimSpace(value.Text())
	if text == "" {
		return pvecpu.String{}, nil
	}
	parsed, err := pvecpu.Parse(text)
	if err != nil {
		return pvecpu.String{}, &computeattr.Error{Path: "/cpu", Err: err}
	}
	return parsed, nil
}

func parseProxmoxValue(typ schema.ValueType, text string) (any, error) {
	switch typ {
	case schema.TypeInt:
		return strconv.Atoi(text)
	case schema.TypeFloat:
		number, err := strconv.ParseFloat(text, 64)
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, errors.New("must be a finite number")
		}
		return number, err
	case schema.TypeBool:
		if on, ok := properties.Bool(text); ok {
			return on, nil
		}
		return nil, errors.New("must be a boolean, such as 0 or 1")
	default:
		return text, nil
	}
}

// planProxmox plans the keys of some fields, from a block that has every field.
func planProxmox(block proxmoxValues, fields []proxmoxField, remote computeattr.Blob) (computeattr.Plan, error) {
	in, err := proxmoxInput(block, fields, remote)
	if err != nil {
		return computeattr.Plan{}, err
	}
	return proxmoxattr.Rules().Plan(in)
}

// proxmoxInput leaves it to the preset to know the server's defaults, and that ""
// asks for removal.
func proxmoxInput(block proxmoxValues, fields []proxmoxField, remote computeattr.Blob) (computeattr.Input, error) {
	config, previous := map[string]any{}, map[string]any{}
	for _, f := range fields {
		switch value := block[f.name]; {
		case f.key == "cpu":
			model, _ := block["type"].(string)
			var err error
			if config[f.key], err = (pvecpu.String{Type: model, Flags: flagsOf(block["flags"])}).Format(); err != nil {
				return computeattr.Input{}, fmt.Errorf("%s.%s: %w", proxmoxBlockName, f.name, err)
			}
			// The block owns every flag, and none of the key's other options.
			held, err := readCPUString(remote)
			if held.Other = nil; err == nil && held.Type != "" {
				previous[f.key], err = held.Format()
			}
			if err != nil {
				return computeattr.Input{}, err
			}
		case value == 0:
			config[f.key] = ""
		case f.typ == schema.TypeBool:
			config[f.key] = map[any]int{true: 1}[value]
		default:
			config[f.key] = value
		}
	}
	in := computeattr.Input{Remote: remote}
	var configErr, previousErr error
	in.Config, configErr = computeattr.From(config)
	in.Previous, previousErr = computeattr.From(previous)
	return in, errors.Join(configErr, previousErr)
}

func (f proxmoxField) same(a, b any) bool {
	switch f.field {
	case cpu.FieldFeatures:
		return maps.Equal(flagsOf(a), flagsOf(b))
	case cpu.FieldAffinity:
		return a == b || sameCPUList(fmt.Sprint(a), fmt.Sprint(b))
	default:
		return a == b
	}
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
