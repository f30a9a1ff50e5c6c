package fakeproxmox

import "maps"

// Guest is a copy of what the node knows of a guest.
type Guest struct {
	Running bool
	// Config is what the guest runs with, and Next what it gets at its next start.
	Config, Next map[string]string
	// Disks holds the volume of each key of Next, the unused ones too.
	Disks map[string]Volume
}

// Guest returns a guest, or false if there is none.
func (s *Server) Guest(vmid string) (Guest, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g, found := s.guests[vmid]
	if !found {
		return Guest{}, false
	}
	seen := Guest{Running: g.running, Config: maps.Clone(g.conf), Next: g.view(), Disks: map[string]Volume{}}
	for key, text := range seen.Next {
		if volume := s.volumes[fileOf(key, text)]; volume != nil && volume.Data != 0 {
			copied := *volume
			copied.Stale = volume.writes < s.newest[volume.Data]
			seen.Disks[key] = copied
		}
	}
	return seen, true
}

// Migrate moves a guest to [OtherNode].
func (s *Server) Migrate(vmid string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if g, found := s.guests[vmid]; found {
		g.node = OtherNode
	}
}

// Holds reports whether some volume has the newest form of the data.
func (s *Server) Holds(data int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, volume := range s.volumes {
		if volume.Data == data && volume.writes == s.newest[data] {
			return true
		}
	}
	return false
}

// Work lets each running guest write to its disks. A stale one stays stale.
func (s *Server) Work() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.guests {
		for key, text := range g.conf {
			if volume := s.volumes[fileOf(key, text)]; g.running && isDrive(key) && volume != nil && volume.writes == s.newest[volume.Data] {
				volume.writes++
				s.newest[volume.Data]++
			}
		}
	}
}

// Fail makes one call fail, after skip others. With tookEffect it is carried out,
// and only its answer is lost.
func (s *Server) Fail(skip int, tookEffect bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = &fault{skip, tookEffect}
}

// TakeCalls returns the calls since it was last used, and calls off a [Server.Fail]
// that is still waiting.
func (s *Server) TakeCalls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := s.calls
	s.calls, s.fault = nil, nil
	return calls
}
