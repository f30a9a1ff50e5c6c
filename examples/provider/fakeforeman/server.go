// Package fakeforeman imitates Foreman and the compute resources behind it. It
// follows the source of Foreman 3.13, its fog libraries and foreman_fog_proxmox,
// and shares no code with computekit, so that tests can judge one by the other.
//
// As in Foreman, compute attributes are written in one shape and read in
// another, an update may answer success and change nothing, and a VM that
// cannot be found reads as {}.
package fakeforeman

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
)

// The ids of the compute resources. Each also has a host group of that id.
const (
	VSphere = iota + 1
	Libvirt
	Proxmox
	OpenStack
	OVirt
	// Plain is made up, for providers that write their own rules. It has the habits
	// that give false diffs, and takes an update as the whole new document. A host
	// that has compute attributes and names no compute resource is put on it.
	Plain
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

// Server is a running imitation, safe for concurrent use.
type Server struct {
	// URL is its address, always on the loopback interface.
	URL string

	http     *httptest.Server
	mu       sync.Mutex
	hosts    map[int]*host
	profiles map[int]*profile
	lastID   int
	faults   Faults
	writes   []Write
	rewrite  func(name string, vm Document)
}

// Start starts a server with no hosts on a free port. Hosts are numbered from 1.
func Start() *Server {
	s := &Server{hosts: map[int]*host{}, profiles: map[int]*profile{}}
	mux := http.NewServeMux()
	for route, action := range map[string]action{
		"POST /api/hosts":                           s.createHost,
		"GET /api/hosts/{id}":                       s.onHost(showHost),
		"GET /api/hosts/{id}/vm_compute_attributes": s.onHost(s.showVM),
		"PUT /api/hosts/{id}":                       s.onHost(s.updateHost),
		"DELETE /api/hosts/{id}":                    s.onHost(s.destroyHost),
		"GET /api/hostgroups/{id}":                  s.showHostGroup,
		"GET /api/compute_resources/{id}":           s.showComputeResource,
		"POST /api/compute_profiles":                s.createProfile,
		"GET /api/compute_profiles/{id}":            s.showProfile,
		"PUT /api/compute_profiles/{id}":            s.updateProfile,
		"DELETE /api/compute_profiles/{id}":         s.destroyProfile,
	} {
		mux.Handle(route, s.handle(action))
	}
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL
	return s
}

// Close stops the server.
func (s *Server) Close() { s.http.Close() }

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

// Rewrite lets habit alter a VM on [Plain] after every create and update.
func (s *Server) Rewrite(habit func(name string, vm Document)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rewrite = habit
}

// Edit is [Server.EditVM] for the newest host, if that is on [Plain].
func (s *Server) Edit(change func(vm Document)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	h, ok := s.hosts[s.lastID]
	if !ok || h.resource != Plain {
		return false
	}
	change(h.vm.document)
	return true
}

// EditVM lets change read and alter the VM of the host of that name, as someone
// at the hypervisor's console would. It reports whether there is such a VM.
func (s *Server) EditVM(name string, change func(*VM)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hosts {
		if h.name == name && h.vm != nil {
			change(h.vm)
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
			s.record(r.Method, object(body["host"])["compute_attributes"])
		}
		if err == nil {
			answer, err = act(toInt(r.PathValue("id")), body)
		}
		status := http.StatusOK
		if err != nil {
			status, answer = http.StatusUnprocessableEntity, Document{"error": Document{"message": err.Error()}}
		}
		if errors.Is(err, errNotFound) {
			status = http.StatusNotFound
		} else if errors.Is(err, errInjected) {
			status = http.StatusInternalServerError
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer) // The client sees a failure here as a cut-off answer.
	}
}

func (s *Server) record(method string, attributes any) {
	var text []byte
	if attributes != nil {
		text, _ = json.Marshal(attributes) // It was JSON a moment ago.
	}
	s.writes = append(s.writes, Write{method, string(text)})
}

func (s *Server) lookUp(id int) (computeResource, error) {
	resource, ok := computeResources[id]
	switch {
	case s.faults.FailLookups:
		return resource, errInjected
	case !ok:
		return resource, errNotFound
	}
	return resource, nil
}

func (s *Server) showHostGroup(id int, _ Document) (Document, error) {
	_, err := s.lookUp(id)
	return Document{"id": id, "name": "group" + strconv.Itoa(id), "compute_resource_id": id}, err
}

func (s *Server) showComputeResource(id int, _ Document) (Document, error) {
	resource, err := s.lookUp(id)
	return Document{"id": id, "provider": resource.provider}, err
}
