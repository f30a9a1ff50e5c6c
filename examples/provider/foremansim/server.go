// Package foremansim imitates Foreman and five compute resources behind it. It
// follows the source of Foreman 3.13, its fog libraries and foreman_fog_proxmox,
// and shares no code with computekit, so that tests can judge one by the other.
//
// As in Foreman, compute attributes are written in one shape and read in
// another, an update may answer success and change nothing, and a VM that
// cannot be found reads as {}.
package foremansim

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
)

// Faults are what goes wrong until they are set anew.
type Faults struct {
	HypervisorAway bool // every VM reads as {}
	AwayAfterWrite bool // the next write sets HypervisorAway
	FailUpdates    bool // an update of a host fails, and changes nothing
	FailLookups    bool // host groups and compute resources cannot be read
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
}

// Start starts a server with no hosts on a free port.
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
type action func(id int, body hash) (hash, error)

func (s *Server) handle(act action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		var body, answer hash
		var err error
		if r.Method == http.MethodPost || r.Method == http.MethodPut {
			err = json.NewDecoder(r.Body).Decode(&body)
			defer func() { s.faults.HypervisorAway = s.faults.HypervisorAway || s.faults.AwayAfterWrite }()
		}
		if err == nil {
			answer, err = act(toInt(r.PathValue("id")), body)
		}
		status := http.StatusOK
		if err != nil {
			status, answer = http.StatusUnprocessableEntity, hash{"error": hash{"message": err.Error()}}
		}
		if errors.Is(err, errNotFound) {
			status = http.StatusNotFound
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer) // The client sees a failure here as a cut-off answer.
	}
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

func (s *Server) showHostGroup(id int, _ hash) (hash, error) {
	_, err := s.lookUp(id)
	return hash{"id": id, "name": "group" + strconv.Itoa(id), "compute_resource_id": id}, err
}

func (s *Server) showComputeResource(id int, _ hash) (hash, error) {
	resource, err := s.lookUp(id)
	return hash{"id": id, "provider": resource.provider}, err
}
