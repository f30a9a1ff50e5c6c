package fakeforeman

// profile is a compute profile. Its vm_attrs are stored as they were sent.
type profile struct {
	name       string
	attributes []Document // each with compute_resource_id and vm_attrs
}

// EditProfile lets change read and alter the vm_attrs that the profile of that
// name has for a compute resource, as Foreman's web form would. It reports
// whether there are any.
func (s *Server) EditProfile(name string, resource int, change func(attrs map[string]any)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, p := range s.profiles {
		if attrs := s.profileAttrs(id, resource); p.name == name && attrs != nil {
			change(attrs)
			return true
		}
	}
	return false
}

func (s *Server) profileAttrs(id, resource int) Document {
	if p, ok := s.profiles[id]; ok {
		for _, attribute := range p.attributes {
			if toInt(attribute["compute_resource_id"]) == resource {
				return object(attribute["vm_attrs"])
			}
		}
	}
	return nil
}

func (s *Server) createProfile(_ int, body Document) (Document, error) {
	s.lastID++
	s.profiles[s.lastID] = &profile{}
	return s.updateProfile(s.lastID, body)
}

func (s *Server) showProfile(id int, _ Document) (Document, error) {
	p, ok := s.profiles[id]
	if !ok {
		return nil, errNotFound
	}
	return Document{"id": id, "name": p.name, "compute_attributes": p.attributes}, nil
}

// updateProfile takes all of a profile in one call, where Foreman needs one for
// each compute resource. As there, vm_attrs are replaced whole.
func (s *Server) updateProfile(id int, body Document) (Document, error) {
	if p, ok := s.profiles[id]; ok {
		params := object(body["compute_profile"])
		p.name, p.attributes = toS(params["name"]), nested(params["compute_attributes"])
	}
	return s.showProfile(id, nil)
}

func (s *Server) destroyProfile(id int, _ Document) (Document, error) {
	defer delete(s.profiles, id)
	return s.showProfile(id, nil)
}
