package proxmoxattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/internal/pve"
)

// diskSender adds the calls for one disk to a round.
type diskSender struct {
	*round
	pve.Setting
	bus
	// held is the server's disk, running the guest's, and merged what the plan makes of held.
	held, running, merged disk
	// written is the user's own text for it.
	written disk
}

func (r *round) sendDisk(s pve.Setting) error {
	if strings.HasSuffix(s.Path, "/cdrom") && !strings.Contains(s.After, "media=") {
		s.After += ",media=cdrom"
	}
	key, b := s.Key, busOf(s.Key)
	if _, err := properties.Parse(s.After, b.volumeKey()); err != nil {
		return err
	}
	d := diskSender{r, s, b, diskAt(key, s.Before), diskAt(key, r.remote.Running(key)), diskAt(key, s.After), diskAt(key, s.Wanted)}
	parts := d.send()
	if parts == nil {
		return nil
	}
	text, err := properties.Format(parts.Without(secondSize))
	r.Params.Set(key, b.collapse(text))
	return err
}

// send and the methods that it calls return the disk's parts for the config call, or nil for none.
func (d diskSender) send() pve.Parts {
	former := cmp.Or(d.merged.otherKey(d.Key, d.remote.Running), d.merged.otherKey(d.Key, d.remote.Text))
	switch {
	case former != "" && d.merged.volume != d.held.volume:
		if !unplugs(d.remote, former) {
			d.needsShutdown = d.Path
		}
		d.postpone(d.Setting) // The server would attach it while the removal of its old key is still pending.
		return nil
	case d.held.volume == "" && d.merged.takesBack(d.running):
		return d.takeBack()
	case d.merged.isCloudInit() && d.hasOtherCloudInit():
		d.postpone(d.Setting) // The server takes no second one, even while the first goes.
		return nil
	case d.held.volume == "":
		return d.add()
	case d.merged.keeps(d.held) && d.merged.isCD() == d.held.isCD():
		return d.update()
	}
	return d.swap()
}

func (d diskSender) hasOtherCloudInit() bool {
	return slices.ContainsFunc(diskKeys(), func(key string) bool {
		return key != d.Key && (diskAt(key, d.remote.Running(key)).isCloudInit() || diskAt(key, d.remote.Text(key)).isCloudInit())
	})
}

// swap puts another volume in the held one's place, or turns a CD into a disk or back.
func (d diskSender) swap() pve.Parts {
	parts := d.merged.Parts
	if d.merged.isCD() != d.held.isCD() {
		parts = d.written.Parts // The old medium's options are not the new one's.
	}
	if d.merged.keeps(d.held) {
		parts = parts.With(d.volumeKey(), string(d.held.volume))
	}
	// The size of another volume shows only once it is attached.
	if d.written.bytes() > 0 {
		d.Before, d.After = "", d.Wanted
		d.postpone(d.Setting)
	}
	return parts.Without("size", "import-from").With("format", d.written.Get("format")).Settled(d.written.Parts)
}

// takeBack undoes the pending removal of a disk that is wanted again. A blank one
// would otherwise take its place at the next start. Of its old options it keeps only
// those that identify it: the loss of any other may have been pending too.
func (d diskSender) takeBack() pve.Parts {
	if d.merged.moves(d.running) || d.merged.bytes() > d.running.bytes() {
		d.postpone(d.Setting)
	}
	parts := d.merged.With(d.volumeKey(), string(d.running.volume)).Without("size", "import-from")
	return parts.Inherit(d.running.Parts, strings.Fields(fixedOptions+" ms-cert serial wwn")...)
}

// add sends a new disk as it was written, but for what the server would refuse or ignore.
func (d diskSender) add() pve.Parts {
	parts, size := d.respell(pve.Split(d.After, d.volumeKey())), d.merged.bytes()
	match := allocation.FindStringSubmatch(parts.Get(d.volumeKey()))
	switch {
	case d.merged.isCD() && !d.merged.isCloudInit():
		return parts.With("media", "cdrom")
	case d.merged.isCD() && parts.Get("format") != "":
		return parts.Without("media")
	case match == nil && d.merged.isImage() && size > 0:
		d.postpone(d.Setting) // The size of a named volume shows only once it is attached.
	case match != nil && (parts.Get("import-from") != "" || bytesOf(match[2]+"G") == 0):
		// An image is imported at its own size, and the server wants 0 for that.
		parts = parts.With(d.volumeKey(), strings.TrimSuffix(match[0], match[2])+"0").Without("size")
		if storage := d.config.Text("import-working-storage"); storage != "" {
			d.Params.Set("import-working-storage", storage)
		}
		if grows := !d.fixedSize && size != 0; grows && d.remote.IsPending(d.Key) {
			d.postpone(d.Setting)
		} else if grows {
			d.Resizes = append(d.Resizes, Resize{Disk: d.Key, Bytes: size})
		}
	}
	return parts
}

// update splits the change of an existing disk into its options, which go
// into the config, and its place and size, which have calls of their own. Those
// calls ignore a pending string, which the next start would then put back.
func (d diskSender) update() pve.Parts {
	held, merged := d.held, d.merged
	moves, grows := merged.moves(held), !d.fixedSize && held.isImage() && merged.bytes() > held.bytes()
	if (moves || grows) && cannotResend(d.running, held) {
		d.postpone(d.Setting)
		return nil
	}
	if moves {
		d.Moves = append(d.Moves, Move{Disk: d.Key, Storage: cmp.Or(merged.storage(), held.storage()), Format: merged.format()})
		// The options are for the copy, whatever format the storage gives it.
		d.After = pve.Rewrite(d.After, d.volumeKey(), func(p pve.Parts) pve.Parts {
			return p.With(d.volumeKey(), anyImage).Without("format")
		})
	}
	if grows {
		d.Resizes = append(d.Resizes, Resize{Disk: d.Key, Bytes: merged.bytes()})
	}

	all := merged.With(d.volumeKey(), string(held.volume)).With("size", held.Get("size")).Without("import-from").Settled(d.written.Parts)
	now, undoesPending := all, (moves || grows) && d.remote.IsPending(d.Key)
	if moves || undoesPending {
		now = held.Parts
	} else if grows {
		now = d.withHeldColdOptions(all)
	}
	if undoesPending || !sameParts(now, all) {
		d.postpone(d.Setting)
	}
	if !sameParts(now, held.Parts) {
		return now
	}
	mayBePending := undoesPending || moves && !d.remote.KnowsPending()
	// A revert also has the server measure the volume, which a resize to its true size does not.
	if mayBePending || grows && d.remote.KnowsPending() {
		d.Params.Add("revert", d.Key)
	}
	return nil
}

func (d diskSender) withHeldColdOptions(parts pve.Parts) pve.Parts {
	for _, option := range slices.Concat(d.held.Parts, parts) {
		if d.isCold(option.Key) {
			parts = parts.With(option.Key, d.held.Get(option.Key))
		}
	}
	return parts
}

func sameParts(a, b pve.Parts) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(part properties.Part) bool { return b.Get(part.Key) != part.Value })
}
