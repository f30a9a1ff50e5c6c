package foremanattr

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// firmware is the rule for a value that Foreman resolves to the hypervisor's name for it.
func firmware(effect computeattr.Effect) rule {
	return rule{
		Path: "/firmware", Equal: anyIf("", "automatic"),
		ReadsAs: func(config, remote computeattr.Value) bool { return isUEFI(config) && remote.Text() == "efi" },
		EffectOf: func(t computeattr.Transition) computeattr.Effect {
			isRenamed := t.Previous.Text() == "efi" && t.Old.Text() == "efi" && t.New.Text() == "uefi"
			if isRenamed {
				return computeattr.Live
			}
			return effect
		},
	}
}

func isUEFI(name computeattr.Value) bool { return isOneOf(name.Text(), "uefi uefi_secure_boot") }

// withFirmwareName gives Remote's efi the name that its secure_boot stands for,
// when the user changes to one of those. That tells whether the VM has it already.
func withFirmwareName(in computeattr.Input) (_ computeattr.Input, err error) {
	wanted := valueAt(in.Config, "/firmware")
	if in.Applied.IsEmpty() || !isUEFI(wanted) || wanted.Equal(valueAt(in.Applied, "/firmware")) {
		return in, nil
	}
	isSecure, isShown := preset.Bool(valueAt(in.Remote, "/secure_boot").Text())
	if !isShown || valueAt(in.Remote, "/firmware").Text() != "efi" {
		return in, nil
	}
	name := "uefi"
	if isSecure && (wanted.Text() != name || !has(in.Config, "/secure_boot")) { // That key is compared by itself.
		name = "uefi_secure_boot"
	}
	in.Remote, err = in.Remote.With("/firmware", name)
	return in, err
}
