package proxmoxattr

import "github.com/computekit/computekit/computeattr"

// DecodeMemory returns a config's memory in bytes, or 0 if it does not say. The
// key is a count of MiB, written 4096, "4096" or "current=4096".
func DecodeMemory(doc computeattr.Blob) (bytes int64, err error) {
	config, err := readable(doc)
	if err != nil {
		return 0, err
	}
	return config.DecodeMemory()
}

// EncodeMemory returns base with its memory set. The amount must be a whole
// number of MiB, and at least 16.
func EncodeMemory(base computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	return configOf(base).EncodeMemory(bytes)
}
