package pve

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/internal/properties"
)

// Parts is a property string taken apart. Its methods change nothing in place.
type Parts []properties.Part

// Split takes a property string apart. A malformed one has no parts: the planner
// reports it, with its path.
func Split(text, defaultKey string) Parts {
	parts, _ := properties.Parse(text, defaultKey)
	return parts
}

// Rewrite edits a property string. A malformed one stays as it is.
func Rewrite(text, defaultKey string, edit func(Parts) Parts) string {
	if parsed, err := properties.Parse(text, defaultKey); err == nil {
		if edited, err := properties.Format(edit(parsed)); err == nil {
			return edited
		}
	}
	return text
}

// Index returns the position of a key, or -1.
func (p Parts) Index(key string) int {
	return slices.IndexFunc(p, func(part properties.Part) bool { return part.Key == key })
}

// Get returns a key's value, or "".
func (p Parts) Get(key string) string {
	if at := p.Index(key); at >= 0 {
		return p[at].Value
	}
	return ""
}

// Without leaves out some keys.
func (p Parts) Without(keys ...string) Parts {
	return slices.DeleteFunc(slices.Clone(p), func(part properties.Part) bool { return slices.Contains(keys, part.Key) })
}

// With gives a key a value; "" removes it.
func (p Parts) With(key, value string) Parts {
	at := p.Index(key)
	switch {
	case value == "":
		return p.Without(key)
	case at < 0:
		return append(slices.Clone(p), properties.Part{Key: key, Value: value})
	}
	p = slices.Clone(p)
	p[at].Value = value
	return p
}

// Renamed gives a key its other name.
func (p Parts) Renamed(alias, key string) Parts {
	if at := p.Index(alias); at >= 0 {
		p = slices.Clone(p)
		p[at].Key = key
	}
	return p
}

// Inherit gives each of the keys that has no value the one that it has in from.
func (p Parts) Inherit(from Parts, keys ...string) Parts {
	for _, key := range keys {
		p = p.With(key, cmp.Or(p.Get(key), from.Get(key)))
	}
	return p
}

// Overlay gives the parts all the values of others.
func (p Parts) Overlay(others Parts) Parts {
	for _, part := range others {
		p = p.With(part.Key, part.Value)
	}
	return p
}

// constraint says that a part needs another or, with excludes, cannot go with it.
type constraint struct {
	part, other string
	excludes    bool
}

// constraints are those of disks and of ipconfig. A part comes after what it needs.
var constraints = []constraint{
	{"mbps", "mbps_rd", true}, {"mbps_rd", "mbps", true}, {"mbps", "mbps_wr", true}, {"mbps_wr", "mbps", true},
	{"iops", "iops_rd", true}, {"iops_rd", "iops", true}, {"iops", "iops_wr", true}, {"iops_wr", "iops", true},
	{"mbps_max", "mbps", false}, {"mbps_rd_max", "mbps_rd", false}, {"mbps_wr_max", "mbps_wr", false},
	{"bps_max_length", "mbps_max", false}, {"bps_rd_max_length", "mbps_rd_max", false}, {"bps_wr_max_length", "mbps_wr_max", false},
	{"iops_max_length", "iops_max", false}, {"iops_rd_max_length", "iops_rd_max", false}, {"iops_wr_max_length", "iops_wr_max", false},
	{"gw", "ip", false}, {"gw6", "ip6", false},
}

func (c constraint) isBrokenBy(p Parts) bool {
	holds := func(key string) bool { return !slices.Contains([]string{"", "0", "dhcp", "auto"}, p.Get(key)) }
	return holds(c.part) && holds(c.other) == c.excludes
}

// Settled drops the server's parts that it would refuse beside the wanted ones.
func (p Parts) Settled(wanted Parts) Parts {
	for _, c := range constraints {
		if c.isBrokenBy(p) && wanted.Index(c.part) < 0 {
			p = p.Without(c.part)
		}
	}
	return p
}

// Conflict says why the server would refuse a part of the held ones, once the user has gone from owned to wanted, or "".
func Conflict(part string, held, owned, wanted Parts) string {
	for _, old := range owned {
		held = held.Without(old.Key)
	}
	after := held.Overlay(wanted).Settled(wanted)
	for _, c := range constraints {
		switch {
		case part != c.part && part != c.other || !c.isBrokenBy(after):
		case c.excludes:
			return "Proxmox takes only one of " + c.part + " and " + c.other
		default:
			return "Proxmox takes " + c.part + " only beside a fixed " + c.other
		}
	}
	return ""
}
