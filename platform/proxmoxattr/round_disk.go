package proxmoxattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/internal/pve"
)

func (r *round) sendDisk(b bus, s pve.Setting) error {
	if strings.HasSuffix(s.Path, "/cdrom") && !strings.Contains(s.After, "media=") {
		s.After += ",media=cdrom"
	}
	if _, err := properties.Parse(s.After, b.volumeKey()); err != nil {
		return err
	}
	before, after, wanted := b.parse(s.Before), b.parse(s.After), b.parse(s.Wanted)
	former := cmp.Or(keyOf(after, s.Key, r.remote.Running), keyOf(after, s.Key, r.remote.Text))
	switch {
	case former != "" && after.volume != before.volume:
		if !unplugs(r.remote, former) {
			r.needsShutdown = s.Path
		}
		r.postpone(s) // the server would attach it while the removal of its old key is still pending
		return nil
	case before.volume == "" && after.takesBack(b.parse(r.remote.Running(s.Key))):
		return r.takeBack(b, s)
	case cloudInit.MatchString(after.volume) && r.hasCloudInitBeside(s.Key):
		r.postpone(s) // the server takes no second one, even while the first goes
		return nil
	case before.volume == "":
		return r.addDisk(b, s)
	case after.keeps(before) && after.isCD() == before.isCD():
		return r.updateDisk(b, s, before, after)
	case after.keeps(before): // The same volume turns from a CD into a disk, or back.
		after = disk{Parts: wanted.With(b.volumeKey(), before.volume)}
	case after.isCD() != before.isCD():
		after = wanted // the old medium's options are not the new one's
	}
	// The size of another volume shows only once it is attached.
	if wanted.bytes() > 0 {
		s.Before, s.After = "", s.Wanted
		r.postpone(s)
	}
	return r.setDisk(b, s.Key, after.Without("size", "import-from").With("format", wanted.Get("format")).Settled(wanted.Parts))
}

// takeBack undoes the pending removal of a disk that is wanted again. A blank one
// would otherwise take its place at the next start. Of its old options it keeps only
// those that identify it: the loss of any other may have been pending too.
func (r *round) takeBack(b bus, s pve.Setting) error {
	running, wanted := b.parse(r.remote.Running(s.Key)), b.parse(s.After)
	if wanted.moves(running) || wanted.bytes() > running.bytes() {
		r.postpone(s)
	}
	options := wanted.With(b.volumeKey(), running.volume).Without("size", "import-from")
	for _, option := range slices.Concat(fixedOptions, []string{"ms-cert", "serial", "wwn"}) {
		options = options.With(option, cmp.Or(wanted.Get(option), running.Get(option)))
	}
	return r.setDisk(b, s.Key, options)
}

func (r *round) hasCloudInitBeside(key string) bool {
	return slices.ContainsFunc(diskKeys(), func(other string) bool {
		return other != key && (isCloudInit(r.remote.Running(other)) || isCloudInit(r.remote.Text(other)))
	})
}

// addDisk sends a new disk as it was written, but for what the server would refuse or ignore.
func (r *round) addDisk(b bus, s pve.Setting) error {
	parts, after := b.respell(pve.Split(s.After, b.volumeKey())), b.parse(s.After)
	match := allocation.FindStringSubmatch(parts.Get(b.volumeKey()))
	switch {
	case after.isCD() && !cloudInit.MatchString(after.volume):
		parts = parts.With("media", "cdrom")
	case after.isCD() && parts.Get("format") != "":
		parts = parts.Without("media")
	case match == nil && after.isImage() && after.bytes() > 0:
		r.postpone(s)
	case match != nil && (parts.Get("import-from") != "" || bytesOf(match[2]+"G") == 0):
		// An image is imported at its own size, and the server wants 0 for that.
		parts = parts.With(b.volumeKey(), strings.TrimSuffix(match[0], match[2])+"0").Without("size")
		if storage := r.config.Text("import-working-storage"); storage != "" {
			r.Params.Set("import-working-storage", storage)
		}
		switch {
		case b.fixedSize || after.bytes() == 0:
		case r.remote.IsPending(s.Key):
			r.postpone(s)
		default:
			r.Resizes = append(r.Resizes, Resize{Disk: s.Key, Bytes: after.bytes()})
		}
	}
	return r.setDisk(b, s.Key, parts)
}

// updateDisk splits the change of an existing disk into its options, which go
// into the config, and its place and size, which have calls of their own. Those
// calls ignore a pending string, which the next start would then put back.
func (r *round) updateDisk(b bus, s pve.Setting, before, after disk) error {
	moves, grows := after.moves(before), !b.fixedSize && before.isImage() && after.bytes() > before.bytes()
	options := after.With(b.volumeKey(), before.volume).With("size", before.Get("size")).Without("import-from").Settled(b.parse(s.Wanted).Parts)
	if (moves || grows) && cannotResend(b.parse(r.remote.Running(s.Key)), before) {
		r.postpone(s)
		return nil
	}
	if moves {
		storage, format, _ := volumePattern(after.volume)
		storedStorage, _, _ := strings.Cut(before.volume, ":")
		r.Moves = append(r.Moves, Move{Disk: s.Key, Storage: cmp.Or(storage, storedStorage), Format: format})
	}
	if grows {
		r.Resizes = append(r.Resizes, Resize{Disk: s.Key, Bytes: after.bytes()})
	}

	undoesPending := (moves || grows) && r.remote.IsPending(s.Key)
	now := options
	if moves || undoesPending {
		now = before.Parts
	} else if grows {
		now = b.withColdOptionsOf(before.Parts, options)
	}
	if undoesPending || !sameParts(now, options) {
		if moves { // The options are for the copy, whatever format the storage gives it.
			s.After = pve.Rewrite(s.After, b.volumeKey(), func(p pve.Parts) pve.Parts { return p.With(b.volumeKey(), ":*").Without("format") })
		}
		r.postpone(s)
	}
	if !sameParts(now, before.Parts) {
		return r.setDisk(b, s.Key, now)
	}
	mayBePending := undoesPending || moves && !r.remote.KnowsPending()
	// A revert also has the server measure the volume, which a resize to its true size does not.
	if mayBePending || grows && r.remote.KnowsPending() {
		r.Params.Add("revert", s.Key)
	}
	return nil
}

func (b bus) withColdOptionsOf(before, options pve.Parts) pve.Parts {
	for _, option := range slices.Concat(before, options) {
		if b.isCold(option.Key) {
			options = options.With(option.Key, before.Get(option.Key))
		}
	}
	return options
}

func sameParts(a, b pve.Parts) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(part properties.Part) bool { return b.Get(part.Key) != part.Value })
}

func (r *round) setDisk(b bus, key string, parts pve.Parts) error {
	text, err := properties.Format(parts.Without(secondSize))
	r.Params.Set(key, b.collapse(text))
	return err
}

// overlay returns the text of a held disk with the wanted parts, if it is the wanted disk.
func (b bus) overlay(held, wanted string) string {
	if !b.parse(wanted).keeps(b.parse(held)) {
		return wanted
	}
	return pve.Rewrite(b.expand(held), b.volumeKey(), func(p pve.Parts) pve.Parts { return p.Update(nil, b.parse(wanted).Parts) })
}
