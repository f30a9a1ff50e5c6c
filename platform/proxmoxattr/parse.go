package proxmoxattr

import (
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
	if err == nil {
		err = checkConfig(config)
	}
	if err != nil {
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
	if _, found := e.Get("/digest"); !found {
		e.Fail(preset.ErrorAt("/data", "this is a list, but not the answer to GET pending; %s", wantConfig))
	}
	return e.Blob()
}

const wantConfig = "want the answer to GET /nodes/{node}/qemu/{vmid}/config"

// strangers are the keys that give away a document that is no guest's config.
var strangers = []struct{ keys, cause string }{
	{"errors message success", "this is the body of a failed request; " + wantConfig},
	{"qmpstatus maxmem uptime cpuinfo", "this is a status, not a config; " + wantConfig},
}

// checkConfig refuses a document in which every key would look missing, so that
// each disk would be allocated again.
func checkConfig(doc computeattr.Blob) error {
	for _, s := range strangers {
		for key := range strings.FieldsSeq(s.keys) {
			if _, found := doc.Get("/" + key); found {
				return preset.ErrorAt("/"+key, "%s", s.cause)
			}
		}
	}
	switch data, found := doc.Get("/data"); {
	case data.Kind() == computeattr.Object || data.Kind() == computeattr.Array:
		return preset.ErrorAt("/data", "the config must not be inside the API's wrapper; read the answer with proxmoxattr.Parse")
	case found || doc.IsEmpty() && strings.Contains(doc.String(), `"data"`):
		return preset.ErrorAt("/data", "the answer holds no config, as after a refused request; %s", wantConfig)
	}
	return nil
}

// rootOf returns the pointer to what the wrapper holds, if doc has one.
func rootOf(doc computeattr.Blob) string {
	if data, _ := doc.Get("/data"); data.Kind() == computeattr.Object {
		return "/data"
	}
	return ""
}
