package proxmoxattr

import "github.com/computekit/computekit/computeattr"

// Parse reads a guest's config, with or without the API's {"data": …} wrapper.
// Plan against its result: in the wrapper, every key would look missing.
func Parse(data []byte) (computeattr.Blob, error) {
	doc, err := computeattr.Parse(data)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return unwrapped(doc)
}

func unwrapped(doc computeattr.Blob) (computeattr.Blob, error) {
	config, _ := doc.Get(rootOf(doc))
	return computeattr.From(config)
}

// rootOf returns the pointer to what the wrapper holds, if doc has one.
func rootOf(doc computeattr.Blob) string {
	if data, _ := doc.Get("/data"); data.Kind() == computeattr.Object {
		return "/data"
	}
	return ""
}
