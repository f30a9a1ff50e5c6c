package foremanattr

import (
	"cmp"
	"maps"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/pvecpu"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/internal/vcpus"
	"github.com/computekit/computekit/platform/preset"
)

const cpuType = proxmoxConfig + "/cpu_type"

func configOf(doc computeattr.Blob) pve.Config { return pve.Config{Doc: doc, Root: proxmoxConfig} }

func proxmoxCPU() cpu.Platform {
	platform := pve.CPU(string(Proxmox)).WithCodec(decodeProxmox, writeAsFound)
	// A new guest gets the plugin's keys, whatever base has.
	platform.Codec.Encode = platform.WithCodec(decodeProxmox, writeWithPluginKeys).Codec.Encode
	return vcpus.Rehearsed(platform, nil)
}

// flagKeys are the plugin's keys for flags. With cpu_type they make up Proxmox's cpu string, which is what comes back.
const (
	flagKeys = "aes amd_no_ssb amd_ssbd hv_evmcs hv_tlbflush ibpb md_clear pcid pdpe1gb spectre ssbd virt_ssbd"
	cpuKeys  = "cpu cpu_type " + flagKeys
)

var flagOf = strings.NewReplacer("_", "-", "spectre", "spec-ctrl").Replace

// withPluginKeys lays the cpu_type and flag keys of doc over value.
func withPluginKeys(value pvecpu.String, doc computeattr.Blob) (pvecpu.String, error) {
	name, err := preset.Text(doc, cpuType)
	if name != "" && !pvecpu.IsModelName(name) {
		err = preset.ErrorAt(cpuType, "must be one model name, of letters, digits, dots, dashes and underscores")
	}
	flags := map[string]bool{}
	maps.Copy(flags, value.Flags)
	for _, key := range strings.Fields(flagKeys) {
		path := proxmoxConfig + "/" + key
		switch state := preset.At(doc, path); state.String() {
		case "", `""`:
		case `"0"`, `0`:
			delete(flags, flagOf(key))
		case `"+1"`, `"-1"`:
			flags[flagOf(key)] = state.Text() == "+1"
		default:
			err = cmp.Or(err, preset.ErrorAt(path, `must be the string "+1", "-1" or "0"; the plugin ignores anything else`))
		}
	}
	value.Type, value.Flags = cmp.Or(name, value.Type), flags
	return value, err
}

// pluginKeys spells a cpu string as the plugin's keys or, where they cannot say
// it all, as the one key cpu, which the plugin passes on.
func pluginKeys(value pvecpu.String) (map[string]string, error) {
	keys := map[string]string{"cpu_type": value.Type}
	for key := range strings.FieldsSeq(flagKeys) {
		if on, isSet := value.Flags[flagOf(key)]; on {
			keys[key] = "+1"
		} else if isSet {
			keys[key] = "-1"
		}
	}
	if len(keys)-1 == len(value.Flags) && len(value.Other) == 0 {
		return keys, nil
	}
	text, err := value.Format()
	return map[string]string{"cpu": text}, err
}

// nativeConfig returns doc with the cpu string that the plugin would send.
func nativeConfig(doc computeattr.Blob) (pve.Config, error) {
	value, err := withPluginKeys(pvecpu.String{}, doc)
	e := doc.Edit()
	switch e.Fail(cmp.Or(checkIsObject(preset.At(doc, proxmoxConfig)), err)); {
	case value.Type != "":
		text, err := value.Format()
		e.Fail(err)
		e.Set(proxmoxConfig+"/cpu", text)
	case len(value.Flags) > 0:
		e.Fail(preset.ErrorAt(cpuType, "is required: without it the plugin ignores the flags"))
	}
	doc, err = e.Blob()
	return configOf(doc), err
}

func checkIsObject(config computeattr.Value) error {
	if kind := config.Kind(); kind != computeattr.Absent && kind != computeattr.Object {
		return preset.ErrorAt(proxmoxConfig, "must be an object, not a JSON %v", kind)
	}
	return nil
}

func decodeProxmox(doc computeattr.Blob) (cpu.Spec, error) {
	config, err := nativeConfig(doc)
	if err != nil {
		return cpu.Spec{}, err
	}
	return config.DecodeCPU()
}

// writeAsFound keeps base's form: the cpu string that Foreman reports, or the
// plugin's keys that a user writes.
func writeAsFound(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
	if _, hasPluginKeys := preset.Get(base, cpuType); hasPluginKeys {
		return writeWithPluginKeys(base, edit)
	}
	return configOf(base).WriteCPU(edit)
}

func writeWithPluginKeys(base computeattr.Blob, edit cpu.Edit) (computeattr.Blob, error) {
	if edit.Set.Model == nil && edit.Set.Features == nil {
		return configOf(base).WriteCPU(edit)
	}
	config, nativeErr := nativeConfig(base)
	doc, err := config.WriteCPU(edit)
	if err := cmp.Or(nativeErr, err); err != nil {
		return computeattr.Blob{}, err
	}
	return inPluginForm(doc)
}

// inPluginForm is the inverse of nativeConfig.
func inPluginForm(doc computeattr.Blob) (computeattr.Blob, error) {
	value, err := configOf(doc).CPUString()
	var keys map[string]string
	if value.Type != "" {
		keys, err = pluginKeys(value)
	}
	e := doc.Edit()
	e.Fail(err)
	for key := range strings.FieldsSeq(cpuKeys) {
		path := proxmoxConfig + "/" + key
		if keys[key] != "" {
			e.Set(path, keys[key])
		} else if preset.At(doc, path).Text() != "0" { // a flag that is off already stays so
			e.Remove(path)
		}
	}
	return e.Blob()
}
