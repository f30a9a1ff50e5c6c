package proxmoxattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/internal/fault"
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
	case !isVolume(":*", stored):
		return fault.At(s.Path, "holds a CD, a cloud-init drive or a host device; remove it before a disk is allocated there")
	default:
		storedStorage, _, _ := strings.Cut(stored, ":")
		r.Moves = append(r.Moves, Move{Disk: s.Key, Storage: cmp.Or(storage, storedStorage), Format: format})
	}

	if err := r.resize(s, before.get("size"), after.get("size")); err != nil {
		return err
	}
	for _, option := range []string{"efitype", "pre-enrolled-keys", "version"} {
		if after.get(option) != before.get(option) {
			return fault.At(s.Path+"/"+option, "is fixed when the volume is made; remove the disk, then add it again")
		}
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

func (r *Request) resize(s pve.Setting, before, after string) error {
	if after == "" || after == before {
		return nil
	}
	path := s.Path + "/size"
	from, err := quantity.Binary.Parse(cmp.Or(before, "0"))
	if err != nil {
		return &computeattr.Error{Path: path, Err: err}
	}
	to, err := quantity.Binary.Parse(after)
	if err != nil {
		return &computeattr.Error{Path: path, Err: err}
	}
	switch bytes, fits := to.RoundUp(1).Int64(); {
	case to.Cmp(from) < 0:
		return fault.At(path, "Proxmox cannot shrink a disk")
	case !fits:
		return fault.At(path, "must be below 8 EiB")
	case to.Cmp(from) > 0:
		r.Resizes = append(r.Resizes, Resize{Disk: s.Key, Bytes: bytes})
	}
	return nil
}
