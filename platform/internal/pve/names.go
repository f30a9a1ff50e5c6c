package pve

import (
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// vmFlags are the flags that qemu-server 9.2 allows outside a custom model.
var vmFlags = strings.Fields(`aes amd-no-ssb amd-ssbd hv-evmcs hv-tlbflush ibpb md-clear
	nested-virt pcid pdpe1gb spec-ctrl ssbd virt-ssbd`)

func isVMFlag(flag string) bool { return slices.Contains(vmFlags, flag) }

// flagOf returns Proxmox's spelling of a normalised feature.
func flagOf(feature string) string {
	for _, flag := range vmFlags {
		if cpu.NormalizeFeature(flag) == feature {
			return flag
		}
	}
	return feature
}

// modelFamilies are the models of qemu-server 9.2, without their variants.
var modelFamilies = strings.Fields(`486 athlon core2duo coreduo host kvm32 kvm64 max pentium pentium2
	pentium3 phenom qemu32 qemu64 x86-64-v2 x86-64-v2-AES x86-64-v3 x86-64-v4
	Broadwell Cascadelake-Server ClearwaterForest Conroe Cooperlake GraniteRapids Haswell Icelake-Client
	Icelake-Server IvyBridge KnightsMill Nehalem Penryn SandyBridge SapphireRapids SierraForest
	Skylake-Client Skylake-Server Westmere EPYC EPYC-Genoa EPYC-Milan EPYC-Rome EPYC-Turin
	Opteron_G1 Opteron_G2 Opteron_G3 Opteron_G4 Opteron_G5 a64fx cortex-a35 cortex-a53 cortex-a55
	cortex-a57 cortex-a710 cortex-a72 cortex-a76 neoverse-n1 neoverse-n2 neoverse-v1`)

var modelVariant = regexp.MustCompile(`(-noTSX)?(-IBRS|-IBPB)?(-v\d+)?$`)

func isKnownModel(name string) bool {
	return strings.HasPrefix(name, "custom-") && name != "custom-" || slices.Contains(modelFamilies, name) ||
		slices.Contains(modelFamilies, modelVariant.ReplaceAllString(name, ""))
}

var armModel = regexp.MustCompile(`^(a64fx$|cortex-|neoverse-)`)

// fitsArch reports whether a known model is one of the architecture's.
func fitsArch(name, arch string) bool {
	fitsBoth := name == "host" || name == "max" || strings.HasPrefix(name, "custom-")
	return fitsBoth || armModel.MatchString(name) == (arch == "aarch64")
}

// cpuType returns Proxmox's name for a model.
func cpuType(model string) string {
	switch model {
	case cpu.HostPassthrough:
		return "host"
	case cpu.Maximum:
		return "max"
	}
	return model
}

// modelOf is the inverse of cpuType.
func modelOf(name string) string {
	switch name {
	case "host":
		return cpu.HostPassthrough
	case "max":
		return cpu.Maximum
	}
	return name
}

// IsModelName reports whether name would stay one word in a cpu string.
func IsModelName(name string) bool { return vcpus.CheckModelName(name) == nil }
