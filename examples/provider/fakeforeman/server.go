// Package fakeforeman imitates Foreman and the compute resources behind it. It
// follows the source of Foreman 3.13, its fog libraries and foreman_fog_proxmox,
// and shares no code with computekit, so that tests can judge one by the other.
//
// As in Foreman, compute attributes are written in one shape and read in
// another, an update may answer success and change nothing, and a VM that
// cannot be found reads as {}.
package fakeforeman

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync"
)

// Faults are what goes wrong until they are set anew.
type Faults struct {
	HypervisorAway bool // every VM reads as {}
	AwayAfterWrite bool // the next write sets HypervisorAway
	FailUpdates    bool // an update of a host fails, and changes nothing
	FailLookups    bool // host groups and compute resources cannot be read
}

// Write is a request that tried to change something.
type Write struct {
	Method string
	// Attributes is the request's compute_attributes, or "" if it had none.
	Attributes string
}

// Server is a running imitation on the loopback interface, safe for concurrent use.
type Server struct {
	*httptest.Server

	mu       sync.Mutex
	hosts    map[int]*host
	profiles map[int]Document
	lastID   int
	faults   Faults
	writes   []Write
	rewrite  func(name string, vm Document)
}

// Start starts a server with no hosts on a free port. Hosts are numbered from 1.
func Start() *Server {
	s := &Server{hosts: map[int]*host{}, profiles: map[int]Document{}}
	mux := http.NewServeMux()
	for route, action := range map[string]action{
		"POST /api/hosts":                           s.createHost,
		"GET /api/hosts/{id}":                       s.onHost(func(h *host, _ Document) (Document, error) { return h.record, nil }),
		"GET /api/hosts/{id}/vm_compute_attributes": s.onHost(s.showVM),
		"PUT /api/hosts/{id}":                       s.onHost(s.updateHost),
		"DELETE /api/hosts/{id}":                    s.onHost(s.destroyHost),
		"GET /api/hostgroups/{id}":                  s.lookUp,
		"GET /api/compute_resources/{id}":           s.lookUp,
		"POST /api/compute_profiles":                s.saveProfile,
		"GET /api/compute_profiles/{id}":            s.showProfile,
		"PUT /api/compute_profiles/{id}":            s.saveProfile,
		"DELETE /api/compute_profiles/{id}":         s.destroyProfile,
	} {
		mux.Handle(route, s.handle(action))
	}
	s.Server = httptest.NewServer(mux)
	return s
}

// Inject replaces the present faults.
func (s *Server) Inject(faults Faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = faults
}

// TakeWrites returns the writes since the last call, refused ones too.
func (s *Server) TakeWrites() []Write {
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}

// Rewrite lets habit alter the settings of a VM after every create and update.
func (s *Server) Rewrite(habit func(name string, vm Document)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rewrite = habit
}

// Edit is [Server.EditVM] for the settings of the newest host.
func (s *Server) Edit(change func(vm Document)) bool {
	return s.edit(func(h *host) bool { return h.vm.ID == s.lastID }, func(vm *VM) { change(vm.Settings) })
}

// EditVM lets change read and alter the VM of the host of that name, as someone
// at the hypervisor's console would. It reports whether there is such a VM.
func (s *Server) EditVM(name string, change func(*VM)) bool {
	return s.edit(func(h *host) bool { return h.record["name"] == name }, change)
}

func (s *Server) edit(isMeant func(*host) bool, change func(*VM)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hosts {
		if h.vm != nil && isMeant(h) {
			change(h.vm)
			return true
		}
	}
	return false
}

// EditProfile lets change read and alter the vm_attrs that the profile of that name has
// for a compute resource, as Foreman's web form would. It reports whether there are any.
func (s *Server) EditProfile(name string, resource int, change func(attrs Document)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, profile := range s.profiles {
		if attrs := vmAttrs(profile, resource); profile["name"] == name && attrs != nil {
			change(attrs)
			return true
		}
	}
	return false
}

var (
	errNotFound = errors.New("resource not found")
	errInjected = errors.New("the compute resource did not answer")
)

// action answers one request, given the id in its path and its body.
type action func(id int, body Document) (Document, error)

func (s *Server) handle(act action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		var body, answer Document
		var err error
		if r.Method == http.MethodPost || r.Method == http.MethodPut {
			err = json.NewDecoder(r.Body).Decode(&body)
			defer func() { s.faults.HypervisorAway = s.faults.HypervisorAway || s.faults.AwayAfterWrite }()
		}
		if r.Method != http.MethodGet {
			s.writes = append(s.writes, Write{r.Method, toS(object(body["host"])["compute_attributes"])})
		}
		if err == nil {
			answer, err = act(toInt(r.PathValue("id")), body)
		}
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			answer = Document{"error": Document{"message": err.Error()}}
			statuses := map[error]int{errNotFound: http.StatusNotFound, errInjected: http.StatusInternalServerError}
			w.WriteHeader(cmp.Or(statuses[err], http.StatusUnprocessableEntity))
		}
		_ = json.NewEncoder(w).Encode(answer) // The client sees a failure here as a cut-off answer.
	}
}

// lookUp answers for a compute resource, and for the host group that has its id.
func (s *Server) lookUp(id int, _ Document) (Document, error) {
	resource, found := computeResources[id]
	switch {
	case s.faults.FailLookups:
		return nil, errInjected
	case !found:
		return nil, errNotFound
	}
	return Document{"id": id, "provider": resource.provider, "compute_resource_id": id}, nil
}

// saveProfile takes all of a profile in one call, where Foreman needs one for each
// compute resource. As there, vm_attrs are replaced whole and stored as they were sent.
func (s *Server) saveProfile(id int, body Document) (Document, error) {
	if id == 0 {
		s.lastID++
		id = s.lastID
	}
	s.profiles[id] = deepMerge(object(body["compute_profile"]), Document{"id": id})
	return s.profiles[id], nil
}

func (s *Server) showProfile(id int, _ Document) (Document, error) {
	if s.profiles[id] == nil {
		return nil, errNotFound
	}
	return s.profiles[id], nil
}

func (s *Server) destroyProfile(id int, _ Document) (Document, error) {
	defer delete(s.profiles, id)
	return s.showProfile(id, nil)
}

func vmAttrs(profile Document, resource int) Document {
	for _, attributes := range items(profile["compute_attributes"]) {
		if toInt(attributes["compute_resource_id"]) == resource {
			return object(attributes["vm_attrs"])
		}
	}
	return nil
}
