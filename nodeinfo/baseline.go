package nodeinfo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Common is the CPU that a group of hosts share: what a guest may use and still
// migrate between all of them.
type Common struct {
	// Arch and Vendor are empty unless every host states them.
	Arch   string `json:"arch,omitempty"`
	Vendor string `json:"vendor,omitempty"`
	// Features are the migratable flags that every host is known to have, sorted.
	Features []string `json:"features"`
	// FeaturesComplete is false if any host's list is incomplete. Features are
	// then still safe, but the hosts may share many more.
	FeaturesComplete bool `json:"features_complete"`
	// Unmigratable are flags that every host has, but that stop a migration.
	Unmigratable []string `json:"unmigratable,omitempty"`
	// Models are the named models that every host reports as usable, sorted.
	Models []string `json:"models,omitempty"`
	// Hosts says what each host rules out, in the order of the arguments.
	Hosts []Exclusion `json:"hosts"`
}

// Exclusion is what one host keeps out of a baseline, of the flags that at
// least one other host has.
type Exclusion struct {
	// Host is the host's Name, or else its ID, or else "host 1" for the first.
	Host string `json:"host"`
	// Missing are flags that this host lacks.
	Missing []string `json:"missing,omitempty"`
	// Unverified are flags that its incomplete list does not mention.
	Unverified []string `json:"unverified,omitempty"`
}

// Baseline returns what the hosts have in common. Hosts of different
// architectures or vendors are an error, since no guest migrates between them.
func Baseline(hosts ...Info) (Common, error) {
	if len(hosts) == 0 {
		return Common{}, errors.New("a baseline needs at least one host")
	}
	arch, archErr := agreed(hosts, "architectures", func(host Info) string { return host.Arch })
	vendor, vendorErr := agreed(hosts, "CPU vendors", func(host Info) string { return host.Vendor })
	if err := cmp.Or(archErr, vendorErr); err != nil {
		return Common{}, err
	}
	common := Common{Arch: arch, Vendor: vendor, Features: []string{}, FeaturesComplete: true, Models: hosts[0].usableModels()}
	var anywhere []string
	for _, host := range hosts {
		anywhere = append(anywhere, host.Features...)
	}
	anywhere = featureSet(anywhere)

	everywhere := anywhere
	for n := range hosts {
		host, usable := hosts[n].withSortedFlags(), hosts[n].usableModels()
		are := func(state presence) func(string) bool {
			return func(flag string) bool { return host.presenceOf(flag) == state }
		}
		everywhere = filter(everywhere, are(present))
		common.Hosts = append(common.Hosts, Exclusion{hostLabel(hosts, n), filter(anywhere, are(absent)), filter(anywhere, are(undetermined))})
		common.Models = filter(common.Models, func(name string) bool { return contains(usable, name) })
		common.FeaturesComplete = common.FeaturesComplete && host.FeaturesComplete
	}
	for _, flag := range everywhere {
		if slices.ContainsFunc(hosts, func(host Info) bool { return !host.migrates(flag) }) {
			common.Unmigratable = append(common.Unmigratable, flag)
		} else {
			common.Features = append(common.Features, flag)
		}
	}
	return common, nil
}

// migrates asks the CPU map, and without one assumes the marks of libvirt 9.0.
func (i Info) migrates(flag string) bool {
	if migratable, ok := orZero(i.CPUMap).migratable[flag]; ok {
		return migratable
	}
	return flag != "invtsc" && flag != "xsaves"
}

// agreed returns the value that all hosts state, or "" if one does not say.
func agreed(hosts []Info, what string, value func(Info) string) (string, error) {
	first, isStatedByAll := -1, true
	for n, host := range hosts {
		switch {
		case value(host) == "":
			isStatedByAll = false
		case first < 0:
			first = n
		case value(host) != value(hosts[first]):
			return "", fmt.Errorf("no guest can migrate between hosts of different %s: %s is %s and %s is %s",
				what, hostLabel(hosts, first), value(hosts[first]), hostLabel(hosts, n), value(host))
		}
	}
	if !isStatedByAll {
		return "", nil
	}
	return value(hosts[0]), nil
}

func hostLabel(hosts []Info, n int) string {
	return cmp.Or(hosts[n].Name, hosts[n].ID, fmt.Sprintf("host %d", n+1))
}

// usableModels returns their names, sorted, each once.
func (i Info) usableModels() []string {
	var names []string
	for _, model := range i.Models {
		if orZero(model.Usable) {
			names = append(names, model.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
