package pve

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/platform/preset"
)

// effectRules say what a change needs, and what no update can do.
func effectRules(root string) []rule {
	return slices.Concat(
		// Proxmox leaves pending whatever it does not know how to hotplug.
		LiveIf(root, "*", func(Change) bool { return false }),
		LiveIf(root, `name hostname description tags onboot startup protection hookscript vmstatestorage
			migrate_speed migrate_downtime cpulimit cpuunits shares`, func(Change) bool { return true }),
		LiveIf(root, "balloon", func(c Change) bool { return isZero(c.Held.Running(c.Key)) == isZero(c.Wanted.Text(c.Key)) }),
		LiveIf(root, "memory", func(c Change) bool { return c.Held.Hotplugs("memory") || isContainer(c) }),
		LiveIf(root, "cores swap", isContainer),
		LiveIf(root, "vcpus", func(c Change) bool { return c.Held.Hotplugs("cpu") && c.Held.Running("arch") != "aarch64" }),
		LiveIf(root, "tablet", func(c Change) bool { return c.Held.Hotplugs("usb") }),
		LiveIf(root, "usb*", func(c Change) bool {
			return c.Held.Hotplugs("usb") && slices.Contains(strings.Fields("l26 win8 win10 win11"), c.Held.Running("ostype"))
		}),
		LiveIf(root, "hotplug", func(c Change) bool {
			either := Words(c.Held.Running(c.Key) + " " + c.Wanted.Text(c.Key))
			return !slices.Contains(either, "cpu") && !slices.Contains(either, "memory")
		}),
		LiveIf(root, "agent/fstrim_cloned_disks", func(c Change) bool {
			return c.Held.Running(c.Key) != "" && !isZero(c.Held.Running(c.Key)) && c.Wanted.Text(c.Key) != ""
		}),

		RefuseIf(root, "*"),
		RefuseIf(root, "sockets smp cores vcpus", tooManyOnline),
		RefuseIf(root, "ipconfig*", func(c Change) string {
			wanted := Split(c.Wanted.Text(c.Key), "")
			return Split(c.Held.Text(c.Key), "").Update(Split(c.Owned.Text(c.Key), ""), wanted).Settled(wanted).Conflict(c.Part)
		}),
		RefuseIf(root, "unused* vmstate", Always("this is the server's record of a volume, and to clear it would destroy the data: drop the key from the configuration")),
	)
}

func isContainer(c Change) bool { return c.Held.isSet("rootfs") }

func isZero(text string) bool {
	n, ok := preset.Whole(text)
	return ok && n == 0
}
