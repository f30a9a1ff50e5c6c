package libvirtattr

// resend puts back in Remote the unedited values that libvirt dropped or
// overruled at the last apply. The echo would keep them out of the merged XML,
// although an edit may have removed the cause: a <currentMemory> that was cut
// down to <memory> must grow with it, and queues count once a NIC is virtio.
func resend(s sides, path string) {
	if s.config == nil || s.remote == nil || s.echo == nil {
		return
	}
	for _, m := range s.members() {
		name := m.name()
		if m.config == nil || !m.config.equal(m.applied) || !m.remote.equal(m.echo) {
			continue
		}
		inner := pathTo(path, name)
		_, isAmount := amounts()[inner]
		_, holdsAmount := amounts()[inner+"/"+textKey]
		_, repeats := lists()[inner]
		switch {
		case repeats: // no echo explains a missing item
		case isAmount || name == "@unit" || name == "@machine": // an alias would move to the newest version
		case m.remote == nil && s.remote.isObject():
			s.remote.children = append(s.remote.children, m.config.clone(name))
		case m.remote.isScalar() && m.config.isScalar() && !sameValue(s, m, path):
			m.remote.text = m.config.text
		case holdsAmount && valuesOf(m.config, inner)[textKey] != valuesOf(m.remote, inner)[textKey] && m.config.child(textKey) != nil:
			for _, part := range []string{textKey, "@unit"} {
				m.remote.put(part, m.config.child(part))
			}
		}
	}
}

func sameValue(element, value sides, path string) bool {
	sent, _ := canonical(element.config, value.config, path)
	read, _ := canonical(element.remote, value.remote, path)
	return sent == read
}
