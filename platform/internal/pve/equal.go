package pve

import (
	"net/url"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

func sameOrder(config, remote computeattr.Value) bool {
	return slices.Equal(Words(config.Text()), Words(remote.Text()))
}

func sameHotplug(config, remote computeattr.Value) bool {
	return slices.Equal(hotplugFeatures(config.Text()), hotplugFeatures(remote.Text()))
}

func sameAffinity(config, remote computeattr.Value) bool {
	a, aErr := parseAffinity(config.Text())
	b, bErr := parseAffinity(remote.Text())
	return aErr == nil && bErr == nil && a.Equal(b) || config.Text() == remote.Text()
}

func sameMemory(config, remote computeattr.Value) bool {
	isAmount := func(value computeattr.Value) bool {
		parts := Split(value.Text(), "current")
		return len(parts) == 1 && number(parts.Get("current")) > 0
	}
	return config.Text() == remote.Text() || isAmount(config) && isAmount(remote) && MemoryMiB(config.Text()) == MemoryMiB(remote.Text())
}

func sameWords(a, b computeattr.Value) bool {
	return slices.Equal(wordSet(a.Text()), wordSet(b.Text()))
}

// isLowerCased knows that tags are stored in lower case, unless the datacenter says otherwise.
func isLowerCased(config, remote computeattr.Value) bool {
	return slices.Equal(wordSet(strings.ToLower(config.Text())), wordSet(remote.Text()))
}

// isPinned knows that Proxmox pins a Windows guest to the version of the day.
func isPinned(config, remote computeattr.Value) bool {
	pinned, isFamily := map[string]string{"q35": "pc-q35-", "pc": "pc-i440fx-", "virt": "virt-"}[config.Text()]
	return isFamily && strings.HasPrefix(remote.Text(), pinned)
}

// isGenerated knows that a vmgenid of 1 asks the server to make one, and 0 for none.
func isGenerated(config, remote computeattr.Value) bool {
	return FormValue(config) == "1" && !preset.IsBlank(remote) && remote.Text() != "0"
}

// isBareUUID knows what a cleared smbios1 keeps.
func isBareUUID(config, remote computeattr.Value) bool {
	return preset.IsBlank(config) && len(Split(remote.Text(), "").Without("uuid")) == 0
}

func sameSSHKeys(config, remote computeattr.Value) bool {
	return slices.Equal(sshKeys(config.Text()), sshKeys(remote.Text()))
}

// sshKeys returns the lines of an sshkeys value, URL-encoded or plain. A plain
// key always has a blank, and an encoded one never.
func sshKeys(text string) []string {
	text = strings.TrimSpace(text)
	if plain, err := url.PathUnescape(text); err == nil && !strings.Contains(text, " ") {
		text = plain
	}
	var keys []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			keys = append(keys, line)
		}
	}
	return keys
}

// encodeSSHKeys returns an sshkeys value as the API demands it: URL-encoded in
// itself, with %20 and never + for a blank.
func encodeSSHKeys(text string) string {
	return strings.ReplaceAll(url.QueryEscape(strings.Join(sshKeys(text), "\n")), "+", "%20")
}
