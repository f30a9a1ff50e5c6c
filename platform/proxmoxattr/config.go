package proxmoxattr

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

// Parse reads a guest's config: the answer to GET config, with or without the API's
// {"data": …} wrapper, or that to GET pending. An error body, or another call's
// answer, is an error.
//
// Prefer GET pending. It gives the same config, and under "current" what the running
// guest has in place of each pending value, so that requests can steer clear of those.
func Parse(data []byte) (computeattr.Blob, error) {
	doc, err := computeattr.Parse(data)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return unwrapped(doc)
}

func unwrapped(doc computeattr.Blob) (config computeattr.Blob, err error) {
	switch data, _ := doc.Get("/data"); data.Kind() {
	case computeattr.Object:
		config, err = computeattr.From(data)
	case computeattr.Array:
		config, err = fromPending(data)
	default:
		config = doc
	}
	if err = cmp.Or(err, checkConfig(config)); err != nil {
		return computeattr.Blob{}, err
	}
	return config, nil
}

func fromPending(items computeattr.Value) (computeattr.Blob, error) {
	var e computeattr.Editor
	e.Set("/"+pve.Current, struct{}{})
	for _, item := range items.Items() {
		key, _ := item.Get("/key")
		if key.Kind() != computeattr.String {
			break
		}
		path := computeattr.Pointer(key.Text())
		value, _ := item.Get("/value")
		pending, isPending := item.Get("/pending")
		removal, _ := item.Get("/delete")
		isRemoved := removal.Text() != "" && removal.Text() != "0"
		if isPending || isRemoved {
			e.Set("/"+pve.Current+path, value.Text())
			value = pending
		}
		if !isRemoved {
			e.Set(path, value)
		}
	}
	if !preset.Has(&e, "/digest") {
		e.Fail(preset.ErrorAt("/data", "this is a list, but not the answer to GET pending; %s", wantConfig))
	}
	return e.Blob()
}

const wantConfig = "want the answer to GET /nodes/{node}/qemu/{vmid}/config"

// checkConfig refuses a document in which every key would look missing, so that
// each disk would be allocated again.
func checkConfig(doc computeattr.Blob) error {
	for key := range doc.Members() {
		switch key {
		case "errors", "message", "success":
			return preset.ErrorAt("/"+key, "this is the body of a failed request; %s", wantConfig)
		case "qmpstatus", "maxmem", "uptime", "cpuinfo":
			return preset.ErrorAt("/"+key, "this is a status, not a config; %s", wantConfig)
		}
	}
	switch data, found := doc.Get("/data"); {
	case preset.IsContainer(data):
		return preset.ErrorAt("/data", "the config must not be inside the API's wrapper; read the answer with proxmoxattr.Parse")
	case found || doc.IsEmpty() && strings.Contains(doc.String(), `"data"`):
		return preset.ErrorAt("/data", "the answer holds no config, as after a refused request; %s", wantConfig)
	}
	return nil
}

// rootOf returns the pointer to what the wrapper holds, if doc has one.
func rootOf(doc computeattr.Blob) string {
	if preset.At(doc, "/data").Kind() == computeattr.Object {
		return "/data"
	}
	return ""
}

func configOf(doc computeattr.Blob) pve.Config { return pve.Config{Doc: doc, Root: rootOf(doc)} }

// readable takes what [Parse] does, and keeps the wrapper in the paths of errors.
func readable(doc computeattr.Blob) (pve.Config, error) {
	config, err := unwrapped(doc)
	if rootOf(doc) != "" {
		config = doc
	}
	return configOf(config), err
}

// MACs returns the address of each NIC of a config, by its key, such as "net0".
func MACs(config computeattr.Blob) map[string]string {
	addresses := map[string]string{}
	for key, value := range config.Members() {
		nic := nicParts(value.Text())
		if address := cmp.Or(nic.Get("macaddr"), nic.Get("hwaddr")); address != "" && isNICKey(key) {
			addresses[key] = address
		}
	}
	return addresses
}

// Volumes returns the volume of each disk of a config, by its key, such as "scsi0"
// or "unused0". It leaves out CDs, cloud-init drives and host devices.
func Volumes(config computeattr.Blob) map[string]string {
	volumes := map[string]string{}
	for key, value := range config.Members() {
		if d := diskAt(key, value.Text()); (isDiskKey(key) || pve.Family(key) == "unused") && d.holdsData() {
			volumes[key] = string(d.volume)
		}
	}
	return volumes
}

// Warnings names each disk that a plan takes from the guest, by dropping its key or
// by putting something else there.
func Warnings(plan computeattr.Plan) []string {
	settings, _ := pve.Changed(plan, "") // such a plan is never sent
	sent := map[string]string{}
	for _, s := range settings {
		sent[s.Key] = s.After
	}
	var warnings []string
	for _, s := range settings {
		held := diskAt(s.Key, s.Before)
		isKept := s.After != "" && diskAt(s.Key, s.After).keeps(held)
		if !isDiskKey(s.Key) || !held.holdsData() || isKept {
			continue
		}
		fate := fmt.Sprintf(". Its volume, %s, stays as an unused disk until the guest is destroyed.", held.volume)
		if key := held.otherKey(s.Key, func(key string) string { return sent[key] }); key != "" {
			fate = fmt.Sprintf(", and its volume, %s, attached as %s.", held.volume, key)
		}
		warnings = append(warnings, s.Key+" will be detached"+fate)
	}
	return warnings
}

// Pending returns the keys whose value the guest gets only at its next power
// cycle. It needs a config that was read from GET pending; see [Parse].
func Pending(config computeattr.Blob) []string {
	return slices.Sorted(maps.Keys(maps.Collect(preset.At(config, "/"+pve.Current).Members())))
}

func textOf(doc computeattr.Blob, key string) string { return pve.Config{Doc: doc}.Text(key) }
