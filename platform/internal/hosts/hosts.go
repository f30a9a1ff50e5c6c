// Package hosts holds what the ParseNode functions of the platforms share.
package hosts

import (
	"slices"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

// Features returns the flags in libvirt's spelling, sorted, each once. It is nil for none.
func Features(names []string) (flags []string) {
	for _, name := range names {
		flags = append(flags, cpu.NormalizeFeature(name))
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

// UsableModels returns a usable model of each name, sorted.
func UsableModels(names []string) (models []nodeinfo.Model) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		models = append(models, nodeinfo.Model{Name: name, Usable: new(true)})
	}
	return models
}
