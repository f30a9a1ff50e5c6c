// Package pve holds what the Proxmox VE platform and Foreman's Proxmox plugin
// share: the CPU and memory keys of a guest's config, and the rules for its
// plain settings. A config is the object of GET /nodes/{node}/qemu/{vmid}/config.
package pve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/preset"
)

// Current is the member of a config that holds what the running guest has in
// place of each pending value; "" is none. Without it, nobody knows what is pending.
const Current = "current"

// Config is a guest's config, found at the pointer Root of Doc.
type Config struct {
	Doc  computeattr.Blob
	Root string
}

func (c Config) value(keys ...string) computeattr.Value {
	return preset.At(c.Doc, c.Root+computeattr.Pointer(keys...))
}

func (c Config) has(keys ...string) bool { return c.value(keys...).Kind() != computeattr.Absent }

func (c Config) isSet(key string) bool { return !preset.IsBlank(c.value(key)) }

// Text returns a key's text, which may be pending, or "".
func (c Config) Text(key string) string { return FormValue(c.value(key)) }

func (c Config) parts(key, defaultKey string) (Parts, error) {
	text, err := preset.Text(c.Doc, c.path(key))
	parts, parseErr := properties.Parse(text, defaultKey)
	return parts, cmp.Or(err, c.errorAt(key, parseErr))
}

func (c Config) path(key string) string { return c.Root + "/" + key }

// errorAt gives an error, if there is one, the path of a key.
func (c Config) errorAt(key string, err error) error {
	if err == nil {
		return nil
	}
	return &computeattr.Error{Path: c.path(key), Err: err}
}

// KnowsPending reports whether the config says which of its values are pending.
func (c Config) KnowsPending() bool { return c.has(Current) }

// IsPending reports whether a key's value waits for a power cycle.
func (c Config) IsPending(key string) bool { return c.has(Current, storedKey(key)) }

// Running returns the text that the guest runs with, as far as the config tells.
func (c Config) Running(key string) string {
	if c.IsPending(key) {
		return FormValue(c.value(Current, storedKey(key)))
	}
	return c.Text(key)
}

func (c Config) isContainer() bool { return c.isSet("rootfs") }

// Hotplugs reports whether the running guest's hotplug setting lists a feature.
func (c Config) Hotplugs(feature string) bool {
	return slices.Contains(hotplugFeatures(c.Running("hotplug")), feature)
}

func hotplugFeatures(text string) []string {
	switch on, isBool := preset.Bool(text); {
	case on || text == "":
		return []string{"disk", "network", "usb"}
	case isBool:
		return nil
	}
	return wordSet(text)
}

// Words splits a list as Proxmox does.
func Words(text string) []string {
	return strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(text))
}

func wordSet(text string) []string { return slices.Compact(slices.Sorted(slices.Values(Words(text)))) }

// IsOneOf reports whether a word is among the blank-separated words.
func IsOneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

// IsOn reports whether a text is a boolean that is true.
func IsOn(text string) bool {
	on, _ := preset.Bool(text)
	return on
}

// Family returns a key without its number, such as net for net0.
func Family(key string) string { return strings.TrimRight(key, "0123456789") }
