package pve

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/platform/internal/scalar"
)

// effectRules say what a change needs, and what no update can do.
func effectRules(root string) []rule {
	return slices.Concat(
		// Proxmox leaves pending whatever it does not know how to hotplug.
		LiveIf(root, "*", func(Change) bool { return false }),
		LiveIf(root, `name hostname description tags onboot startup protection hookscript vmstatestorage
			migrate_speed migrate_downtime cpulimit cpuunits shares`, func(Change) bool { return true }),
		LiveIf(root, "balloon", func(c Change) bool { return isZero(c.Running(c.Key)) == isZero(c.Wanted(c.Key)) }),
		LiveIf(root, "memory", func(c Change) bool { return c.Hotplugs("memory") || c.IsContainer() }),
		LiveIf(root, "cores swap", Change.IsContainer),
		LiveIf(root, "vcpus", func(c Change) bool { return c.Hotplugs("cpu") && c.Running("arch") != "aarch64" }),
		LiveIf(root, "tablet", func(c Change) bool { return c.Hotplugs("usb") }),
		LiveIf(root, "usb*", func(c Change) bool {
			return c.Hotplugs("usb") && slices.Contains(strings.Fields("l26 win8 win10 win11"), c.Running("ostype"))
		}),
		LiveIf(root, "hotplug", func(c Change) bool {
			either := Words(c.Running(c.Key) + " " + c.Wanted(c.Key))
			return !slices.Contains(either, "cpu") && !slices.Contains(either, "memory")
		}),
		LiveIf(root, "agent/fstrim_cloned_disks", func(c Change) bool {
			return c.Running(c.Key) != "" && !isZero(c.Running(c.Key)) && c.Wanted(c.Key) != ""
		}),

		RefuseIf(root, "*", Always("")),
		RefuseIf(root, "sockets smp cores vcpus", tooManyOnline),
		RefuseIf(root, "ipconfig*", func(c Change) string {
			wanted := Split(c.Wanted(c.Key), "")
			return Split(c.Held(c.Key), "").Update(Split(c.Owned(c.Key), ""), wanted).Settled(wanted).Conflict(c.Part)
		}),
		RefuseIf(root, "unused* vmstate", Always("this is the server's record of a volume, and to clear it would destroy the data: drop the key from the configuration")),
	)
}

func isZero(text string) bool {
	n, ok := scalar.Whole(text)
	return ok && n == 0
}
