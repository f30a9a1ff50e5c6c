package nodeinfo

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/computekit/computekit/internal/xmldoc"
)

// maxMapEntries bounds the flags of all models together, since inheritance
// lets a small map describe a great many.
const maxMapEntries = 1 << 20

// CPUMap holds libvirt's definitions of the x86 CPU models and flags. It is
// immutable, and can serve any number of hosts and goroutines.
type CPUMap struct {
	models     map[string][]string // the sorted flags of each model
	migratable map[string]bool     // has a key for every flag
}

// mapSection is the content of one file of the map, or of an <arch> in its
// index. libvirtxml has no types for these.
type mapSection struct {
	Name     string `xml:"name,attr"`
	Includes []struct {
		Filename string `xml:"filename,attr"`
	} `xml:"include"`
	Features []struct {
		Name       string `xml:"name,attr"`
		Migratable string `xml:"migratable,attr"`
	} `xml:"feature"`
	Models []mapModel   `xml:"model"`
	Arches []mapSection `xml:"arch"`
}

type mapModel struct {
	Name   string `xml:"name,attr"`
	Parent struct {
		Name string `xml:"name,attr"`
	} `xml:"model"`
	Features []struct {
		Name    string `xml:"name,attr"`
		Added   string `xml:"added,attr"`
		Removed string `xml:"removed,attr"`
	} `xml:"feature"`
}

// LoadCPUMap reads libvirt's cpu_map directory, usually
// os.DirFS("/usr/share/libvirt/cpu_map"). Use one that is at least as new as
// the hosts' libvirt.
func LoadCPUMap(dir fs.FS) (*CPUMap, error) {
	if dir == nil {
		return nil, errors.New("CPU map: no directory given")
	}
	index, err := readMapFile(dir, "index.xml")
	if err != nil {
		return nil, err
	}
	loader := mapLoader{CPUMap: CPUMap{models: map[string][]string{}, migratable: map[string]bool{}}}
	for _, arch := range index.Arches {
		if arch.Name == "x86" {
			if err := loader.addArch(dir, arch); err != nil {
				return nil, err
			}
		}
	}
	if len(loader.models) == 0 {
		return nil, errors.New("CPU map: index.xml leads to no x86 model")
	}
	return &loader.CPUMap, nil
}

// Equal reports whether two maps have the same definitions.
func (m *CPUMap) Equal(other *CPUMap) bool {
	if m == nil || other == nil {
		return m == other
	}
	return maps.Equal(m.migratable, other.migratable) && maps.EqualFunc(m.models, other.models, slices.Equal)
}

// model returns the flags of a model, which the caller must not change.
func (m *CPUMap) model(name string) (flags []string, ok bool) {
	if m == nil {
		return nil, false
	}
	flags, ok = m.models[name]
	return flags, ok
}

func (m *CPUMap) flag(name string) (migratable, ok bool) {
	if m == nil {
		return false, false
	}
	migratable, ok = m.migratable[name]
	return migratable, ok
}

func readMapFile(dir fs.FS, name string) (mapSection, error) {
	var section mapSection
	data, err := fs.ReadFile(dir, name)
	if err != nil {
		return section, fmt.Errorf("CPU map: %w", err)
	}
	if err := xmldoc.Decode(data, "cpus", &section); err != nil {
		return section, fmt.Errorf("CPU map: %s: %w", name, err)
	}
	return section, nil
}

type mapLoader struct {
	CPUMap
	entries int
}

func (l *mapLoader) addArch(dir fs.FS, arch mapSection) error {
	included := map[string]bool{}
	for _, include := range arch.Includes {
		if included[include.Filename] {
			continue
		}
		included[include.Filename] = true
		section, err := readMapFile(dir, include.Filename)
		if err != nil {
			return err
		}
		if err := l.addSection(include.Filename, section); err != nil {
			return err
		}
	}
	return l.addSection("index.xml", arch)
}

func (l *mapLoader) addSection(file string, section mapSection) error {
	for _, feature := range section.Features {
		for _, name := range featureSet([]string{feature.Name}) {
			l.migratable[name] = feature.Migratable != "no"
		}
	}
	for _, model := range section.Models {
		if err := l.addModel(model); err != nil {
			return fmt.Errorf("CPU map: %s: model %q: %w", file, model.Name, err)
		}
	}
	return nil
}

func (l *mapLoader) addModel(model mapModel) error {
	if model.Name == "" {
		return errors.New("it has no name")
	}
	inherited, ok := l.models[model.Parent.Name]
	if !ok && model.Parent.Name != "" {
		return fmt.Errorf("it inherits from %q, which no earlier file defines", model.Parent.Name)
	}
	// A flag that libvirt added to a model or removed from it after its release
	// is not implied by the model's name: a host that has it lists it.
	var own, changed []string
	for _, feature := range model.Features {
		if feature.Added == "yes" || feature.Removed == "yes" {
			changed = append(changed, feature.Name)
		} else {
			own = append(own, feature.Name)
		}
	}
	flags := without(featureSet(inherited, own), featureSet(changed))
	if l.entries += len(flags); l.entries > maxMapEntries {
		return fmt.Errorf("the models have more than the limit of %d flags in all", maxMapEntries)
	}
	for _, name := range flags {
		if _, ok := l.migratable[name]; !ok {
			l.migratable[name] = true
		}
	}
	l.models[model.Name] = flags
	return nil
}
