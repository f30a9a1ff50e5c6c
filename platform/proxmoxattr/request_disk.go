package proxmoxattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/internal/pve"
)

// updateDisk splits the change of an existing disk into its options, which go
// into the config, and its place and size, which have calls of their own.
func (r *Request) updateDisk(b bus, s pve.Setting) error {
	before, err := b.parse(s.Path, s.Before)
	if err != nil {
		return err
	}
	after, err := b.parse(s.Path, s.After)
	if err != nil {
		return err
	}
	stored, wanted := before.get(b.volumeKey), after.get(b.volumeKey)
	storage, format, allocates := volumePattern(wanted)
	switch {
	case isVolume(wanted, stored):
	case !allocates:
		// The user names another volume, and the size is still the old one's.
		return r.setParts(s, after.without("size"))
	default:
		storedStorage, _, _ := strings.Cut(stored, ":")
		r.Moves = append(r.Moves, Move{Disk: s.Key, Storage: cmp.Or(storage, storedStorage), Format: format})
	}

	if bytes := bytesOf(after.get("size")); bytes > bytesOf(before.get("size")) {
		r.Resizes = append(r.Resizes, Resize{Disk: s.Key, Bytes: bytes})
	}
	after = after.with(b.volumeKey, stored).with("size", before.get("size")).without("import-from")
	if slices.Equal(after, before) {
		return nil
	}
	return r.setParts(s, after)
}

func (b bus) parse(path, text string) (parts, error) {
	parsed, err := properties.Parse(b.expand(text), b.volumeKey)
	if err != nil {
		return nil, &computeattr.Error{Path: path, Err: err}
	}
	return parsed, nil
}

func (r *Request) setParts(s pve.Setting, p parts) error {
	text, err := properties.Format(p)
	if err != nil {
		return &computeattr.Error{Path: s.Path, Err: err}
	}
	r.Params.Set(s.Key, text)
	return nil
}

// bytesOf reads a disk's size; 0 if it has none that makes sense.
func bytesOf(size string) int64 {
	amount, _ := quantity.Binary.Parse(size)
	bytes, _ := amount.RoundUp(1).Int64()
	return bytes
}
