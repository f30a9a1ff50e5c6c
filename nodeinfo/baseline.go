package nodeinfo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Common is what a guest may use and still migrate between all of some hosts.
type Common struct {
	// Arch and Vendor are empty unless every host states them.
	Arch   string `json:"arch,omitempty"`
	Vendor string `json:"vendor,omitempty"`
	// Features are the migratable flags that every host is known to have, sorted.
	Features []string `json:"features"`
	// FeaturesComplete is false if any host's list is incomplete, so that they may share more.
	FeaturesComplete bool `json:"features_complete"`
	// Unmigratable are flags that every host has, but that stop a migration.
	Unmigratable []string `json:"unmigratable,omitempty"`
	// Models are the named models that every host reports as usable, sorted.
	Models []string `json:"models,omitempty"`
	// Hosts says what each host rules out, in the order of the arguments.
	Hosts []Exclusion `json:"hosts"`
}

// Exclusion is the flags of other hosts that one host keeps out of a baseline.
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
	var anywhere []string
	hosts = slices.Clone(hosts)
	for n, host := range hosts {
		host.Name = cmp.Or(host.Name, host.ID, fmt.Sprintf("host %d", n+1))
		hosts[n], anywhere = *host.withSortedFlags(), append(anywhere, host.Features...)
	}
	arch, archErr := agreed(hosts, "architectures", func(host Info) string { return host.Arch })
	vendor, vendorErr := agreed(hosts, "CPU vendors", func(host Info) string { return host.Vendor })
	if err := cmp.Or(archErr, vendorErr); err != nil {
		return Common{}, err
	}

	common := Common{Arch: arch, Vendor: vendor, FeaturesComplete: true, Models: hosts[0].usableModels()}
	anywhere = featureSet(anywhere)
	everywhere := anywhere
	for _, host := range hosts {
		flagsThatAre := func(state presence, flags []string) []string {
			return filter(flags, func(flag string) bool { return host.presenceOf(flag) == state })
		}
		usable := host.usableModels()
		everywhere = flagsThatAre(present, everywhere)
		ruledOut := Exclusion{host.Name, flagsThatAre(absent, anywhere), flagsThatAre(undetermined, anywhere)}
		common.Hosts = append(common.Hosts, ruledOut)
		common.Models = filter(common.Models, func(name string) bool { return contains(usable, name) })
		common.FeaturesComplete = common.FeaturesComplete && host.FeaturesComplete
	}
	common.Unmigratable = filter(everywhere, func(flag string) bool {
		return slices.ContainsFunc(hosts, func(host Info) bool { return !host.migrates(flag) })
	})
	common.Features = without(everywhere, common.Unmigratable)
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
	kinds := distinct(hosts, value)
	if stated := filter(kinds, func(host Info) bool { return value(host) != "" }); len(stated) > 1 {
		return "", fmt.Errorf("no guest can migrate between hosts of different %s: %s is %s and %s is %s",
			what, stated[0].Name, value(stated[0]), stated[1].Name, value(stated[1]))
	}
	if len(kinds) > 1 {
		return "", nil
	}
	return value(hosts[0]), nil
}

func (i Info) usableModels() []string {
	usable := filter(i.Models, func(m Model) bool { return orZero(m.Usable) })
	names := transform(usable, Model.name)
	slices.Sort(names)
	return slices.Compact(names)
}

func (m Model) name() string { return m.Name }
