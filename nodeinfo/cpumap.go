package nodeinfo

import (
	"cmp"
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
	entries    int                 // the flags of all models together
}

// Equal reports whether two maps have the same definitions.
func (m *CPUMap) Equal(other *CPUMap) bool {
	if m == nil || other == nil {
		return m == other
	}
	return maps.Equal(m.migratable, other.migratable) && maps.EqualFunc(m.models, other.models, slices.Equal)
}

// mapElement is any element of the map's files. libvirtxml has no types for them.
type mapElement struct {
	Name       string `xml:"name,attr"`
	Filename   string `xml:"filename,attr"`
	Migratable string `xml:"migratable,attr"`
	Added      string `xml:"added,attr"`
	Removed    string `xml:"removed,attr"`

	Arches   []mapElement `xml:"arch"`
	Includes []mapElement `xml:"include"`
	Features []mapElement `xml:"feature"`
	Models   []mapElement `xml:"model"` // within a model, the one that it inherits from
}

// LoadCPUMap reads libvirt's cpu_map directory, usually
// os.DirFS("/usr/share/libvirt/cpu_map"). Use one that is at least as new as
// the hosts' libvirt.
func LoadCPUMap(dir fs.FS) (*CPUMap, error) {
	if dir == nil {
		return nil, errors.New("no directory given for the CPU map")
	}
	index, err := readMapFile(dir, "index.xml")
	if err != nil {
		return nil, err
	}
	m := &CPUMap{models: map[string][]string{}, migratable: map[string]bool{}}
	for _, arch := range filter(index.Arches, func(e mapElement) bool { return e.Name == x86 }) {
		for _, include := range distinct(arch.Includes, func(e mapElement) string { return e.Filename }) {
			section, err := readMapFile(dir, include.Filename)
			if err = cmp.Or(err, m.add(section)); err != nil {
				return nil, err
			}
		}
		if err := m.add(arch); err != nil {
			return nil, err
		}
	}
	if len(m.models) == 0 {
		return nil, errors.New("index.xml leads to no x86 model")
	}
	return m, nil
}

func readMapFile(dir fs.FS, name string) (root mapElement, err error) {
	data, err := fs.ReadFile(dir, name)
	if err == nil {
		err = xmldoc.Decode(data, "cpus", &root)
	}
	if err != nil {
		return root, fmt.Errorf("the CPU map's %s: %w", name, err)
	}
	return root, nil
}

func (m *CPUMap) add(section mapElement) error {
	for _, feature := range section.Features {
		for _, name := range featureSet([]string{feature.Name}) {
			m.migratable[name] = feature.Migratable != "no"
		}
	}
	for _, model := range section.Models {
		if err := m.addModel(model); err != nil {
			return fmt.Errorf("model %q: %w", model.Name, err)
		}
	}
	return nil
}

func (m *CPUMap) addModel(model mapElement) error {
	if model.Name == "" {
		return errors.New("it has no name")
	}
	var flags, own, changed []string
	for _, parent := range model.Models {
		if flags = m.models[parent.Name]; flags == nil && parent.Name != "" {
			return fmt.Errorf("it inherits from %q, which no earlier file defines", parent.Name)
		}
	}
	// A flag that libvirt added to a model or removed from it after its release
	// is not implied by the model's name: a host that has it lists it.
	for _, feature := range model.Features {
		own = append(own, feature.Name)
		if feature.Added == "yes" || feature.Removed == "yes" {
			changed = append(changed, feature.Name)
		}
	}
	flags = without(featureSet(flags, own), changed)
	if m.entries += len(flags); m.entries > maxMapEntries {
		return fmt.Errorf("the models have more than the limit of %d flags in all", maxMapEntries)
	}
	for _, name := range flags {
		if _, ok := m.migratable[name]; !ok {
			m.migratable[name] = true
		}
	}
	m.models[model.Name] = flags
	return nil
}
