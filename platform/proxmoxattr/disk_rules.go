package proxmoxattr

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

func diskRules() []rule {
	var rules []rule
	for _, b := range buses {
		rules = append(rules, b.rules()...)
	}
	return slices.Concat(rules, []rule{
		{Path: "/efidisk*/efitype", Default: json.RawMessage(`"2m"`), Forget: true},
		{Path: "/efidisk*/pre-enrolled-keys", Equal: preset.SameBool, Default: json.RawMessage(`"0"`), Forget: true},
		{Path: "/efidisk*/ms-cert", Default: json.RawMessage(`"2011"`), Forget: true},
		{Path: "/tpmstate*/version", Default: json.RawMessage(`"v1.2"`), Forget: true},
		// These only begin like disks.
		{Path: "/scsihw", Echo: true, Off: []string{"embedded", "default_key", "expand", "collapse"}},
		{Path: "/virtiofs*", Echo: true, Embedded: computeattr.Properties, DefaultKey: "dirid", Off: []string{"expand", "collapse"}},
		{Path: "/virtiofs*/cache", Default: json.RawMessage(`"auto"`)},
	})
}

func (b bus) rules() []rule {
	key := "/" + b.name + "*"
	return slices.Concat(
		[]rule{
			// An echo would take a change that was left for later for the server's spelling.
			{Path: key, Embedded: computeattr.Properties, DefaultKey: b.volumeKey(), Expand: b.expand, Collapse: b.collapse, Off: []string{"echo"}},
			{Path: key + "/" + b.volumeKey(), Equal: sameVolume, Forget: true},
			{Path: key + "/size", Quantity: quantity.Binary, ReadsAs: isRoundedUp, Forget: true, Ignore: b.fixedSize},
			{Path: key + "/media", Default: json.RawMessage(`"disk"`), Forget: true},
			{Path: key + "/cache", Default: json.RawMessage(`"none"`)},
			{Path: key + "/discard", Default: json.RawMessage(`"ignore"`)},
			{Path: key + "/mbps*", Equal: preset.SameNumber},
		},
		preset.Each(key, "import-from", unshown),
		preset.Each(key, "iothread ssd ro snapshot shared scsiblock quota keepattrs", preset.Flag(false)),
		preset.Each(key, "replicate detect_zeroes", preset.Flag(true)),
		preset.Each(key, "acl", rule{Equal: preset.SameBool}),
		preset.Each(key, "backup", preset.Flag(b.name != "mp")),
		pve.LiveIf("", b.name+"*", func(c pve.Change) bool {
			d, isDisk := diskChangeOf(c)
			return isDisk && d.isLive()
		}),
		pve.RefuseIf("", b.name+"*", func(c pve.Change) string {
			if d, isDisk := diskChangeOf(c); isDisk {
				return d.refusal()
			}
			return ""
		}),
	)
}

// sameVolume also knows that the server turns the path of an ISO into its volume.
func sameVolume(config, remote computeattr.Value) bool {
	_, name, isISO := strings.Cut(remote.Text(), ":iso/")
	return isVolume(config.Text(), remote.Text()) || isISO && path.IsAbs(config.Text()) && strings.HasSuffix(config.Text(), "/iso/"+name)
}

// isRoundedUp knows that a storage gives whole blocks, of at most LVM's 4 MiB.
func isRoundedUp(config, remote computeattr.Value) bool {
	const extent = 4 << 20
	asked, got := bytesOf(config.Text()), bytesOf(remote.Text())
	return asked > 0 && asked <= got && (asked-1)/extent == (got-1)/extent
}

// unknownCache stands in Remote for a cache mode that is not set, and may not be none.
const unknownCache = "default"

// markUnknownCaches is for a CD, and for btrfs, whose volumes are named like the raw
// files of a directory. There, a cache mode of none must be sent.
func markUnknownCaches(in computeattr.Input, remote *computeattr.Editor) {
	for key, value := range in.Config.Members() {
		b, isDisk := busOf(key)
		if !isDisk || !strings.Contains(value.Text(), "cache=none") {
			continue
		}
		text := textOf(in.Remote, key)
		if held := b.parse(text); held.Get("cache") == "" && (held.isCD() || path.Ext(held.volume) == ".raw") {
			remote.Set(computeattr.Pointer(key), text+",cache="+unknownCache)
		}
	}
}
