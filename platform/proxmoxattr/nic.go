package proxmoxattr

import (
	"regexp"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/same"
)

func nicRules() []rule {
	return slices.Concat(
		[]rule{
			{
				Path: "/net*", Embedded: computeattr.Properties, DefaultKey: "model",
				Expand: expandNIC, Collapse: collapseNIC, Off: []string{"effect"},
			},
			{Path: "/net*/rate", Equal: same.Number},
			{Path: "/net*/trunks", Embedded: computeattr.List, Unordered: true},
		},
		// Sent without its address, a NIC would get a new one.
		preset.Each("/net*", "macaddr hwaddr", rule{FoldCase: true, Forget: true}),
		preset.Each("/net*", "firewall link_down", preset.Flag(false)),
	)
}

var macAddress = regexp.MustCompile(`^[[:xdigit:]]{2}(:[[:xdigit:]]{2}){5}$`)

// expandNIC turns virtio=MAC into the two parts that it stands for. It goes by
// the shape of the value, so that it needs no list of models.
func expandNIC(text string) string {
	return rewrite(text, "model", func(p parts) parts {
		at := slices.IndexFunc(p, func(part properties.Part) bool {
			return macAddress.MatchString(part.Value) && !slices.Contains([]string{"model", "macaddr", "hwaddr"}, part.Key)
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
	return rewrite(text, "model", func(p parts) parts {
		model, address := p.get("model"), p.get("macaddr")
		if model != "" && macAddress.MatchString(address) && p.index(model) < 0 {
			p[p.index("model")] = properties.Part{Key: model, Value: address}
			return p.without("macaddr")
		}
		return p
	})
}
