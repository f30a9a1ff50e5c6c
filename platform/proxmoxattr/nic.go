package proxmoxattr

import (
	"regexp"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

func isNICKey(key string) bool { return pve.Family(key) == "net" }

func nicParts(text string) pve.Parts { return pve.Split(expandNIC(text), "model") }

func nicRules() []rule {
	return []rule{
		{Path: "/net*", Embedded: computeattr.Properties, DefaultKey: "model", Expand: expandNIC, Collapse: collapseNIC},
		{Path: "/net*/model", Forget: true},
		{Path: "/net*/rate", Equal: preset.SameNumber},
		{Path: "/net*/trunks", Embedded: computeattr.List, Unordered: true},
		{Path: "net*: macaddr hwaddr", FoldCase: true, Forget: true}, // Sent without its address, a NIC would get a new one.
		{Path: "net*: host-managed host-tunnel", Equal: preset.SameBool},
		pve.For("net*: firewall link_down", preset.Flag(false)),
	}
}

// unreadable refuses to overwrite a device whose volume or address cannot be found.
func unreadable(c pve.Change, defaultKey string) string {
	if _, err := properties.Parse(c.Held.Text(c.Key), defaultKey); err != nil && c.Wanted.Text(c.Key) != "" {
		return "the server's value cannot be read, and sending another would lose what it holds: " + err.Error()
	}
	return ""
}

// isLiveNIC knows which changes the host makes without unplugging the NIC.
func isLiveNIC(c pve.Change) bool {
	hasBridge := nicParts(c.Held.Running(c.Key)).Get("bridge") != ""
	losesBridge := c.Wanted.Text(c.Key) == "" || c.Part == "bridge" && c.New.Text() == ""
	isHostSide := pve.IsOneOf(c.Part, "bridge tag trunks firewall rate link_down")
	return c.Held.Hotplugs("network") || hasBridge && !losesBridge && isHostSide
}

// withAddressOf gives a NIC the address of an earlier one, unless it has its own.
func withAddressOf(earlier, nic string) string {
	if earlier == "" {
		return nic
	}
	return collapseNIC(pve.Rewrite(expandNIC(nic), "model", func(p pve.Parts) pve.Parts {
		return p.Inherit(nicParts(earlier), "macaddr", "hwaddr")
	}))
}

var macAddress = regexp.MustCompile(`^[[:xdigit:]]{2}(:[[:xdigit:]]{2}){5}$`)

// expandNIC turns virtio=MAC into the two parts that it stands for. It goes by
// the shape of the value, so that it needs no list of models.
func expandNIC(text string) string {
	return pve.Rewrite(text, "model", func(p pve.Parts) pve.Parts {
		at := slices.IndexFunc(p, func(part properties.Part) bool {
			return macAddress.MatchString(part.Value) && !pve.IsOneOf(part.Key, "model macaddr hwaddr")
		})
		if at < 0 {
			return p
		}
		return slices.Replace(p, at, at+1,
			properties.Part{Key: "model", Value: p[at].Key, Bare: true}, properties.Part{Key: "macaddr", Value: p[at].Value})
	})
}

// collapseNIC is the inverse of expandNIC, and gives the server's own spelling.
func collapseNIC(text string) string {
	return pve.Rewrite(text, "model", func(p pve.Parts) pve.Parts {
		model, address := p.Get("model"), p.Get("macaddr")
		if model != "" && macAddress.MatchString(address) && p.Index(model) < 0 {
			p[p.Index("model")] = properties.Part{Key: model, Value: address}
			return p.Without("macaddr")
		}
		return p
	})
}
