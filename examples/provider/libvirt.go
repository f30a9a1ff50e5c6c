package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/digitalocean/go-libvirt"
	"github.com/digitalocean/go-libvirt/socket/dialers"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/libvirtattr"
)

const (
	domainType = "qemu" // emulation, so that the example runs without KVM
	cpuMapDir  = "/usr/share/libvirt/cpu_map"
)

// libvirtd is a session daemon, on which the example knows domains by name.
type libvirtd struct{ socket string }

func libvirtOf(meta any) libvirtd {
	if configured, ok := meta.(*settings); ok {
		return libvirtd{configured.libvirtSocket}
	}
	return libvirtd{}
}

// connected runs use on a connection of its own.
func (l libvirtd) connected(use func(*libvirt.Libvirt) error) error {
	if l.socket == "" {
		return errors.New("set libvirt_socket in the provider block")
	}
	conn := libvirt.NewWithDialer(dialers.NewLocal(dialers.WithSocket(l.socket)))
	if err := conn.ConnectToURI(libvirt.QEMUSession); err != nil {
		return fmt.Errorf("connecting to libvirtd at %s: %w", l.socket, err)
	}
	return errors.Join(use(conn), conn.Disconnect())
}

// liveDomain is a domain on an open connection.
type liveDomain struct {
	conn *libvirt.Libvirt
	libvirt.Domain
}

func (l libvirtd) withDomain(name string, use func(liveDomain) error) error {
	return l.connected(func(conn *libvirt.Libvirt) error {
		domain, err := conn.DomainLookupByName(name)
		if err == nil {
			err = use(liveDomain{conn, domain})
		}
		if libvirt.IsNotFound(err) {
			return fmt.Errorf("the domain %q is %w", name, errGone)
		}
		return err
	})
}

// The lookup gives a stopped domain the id -1.
func (d liveDomain) isRunning() bool { return d.ID >= 0 }

func (d liveDomain) document(flags libvirt.DomainXMLFlags) (computeattr.Blob, error) {
	text, err := d.conn.DomainGetXMLDesc(d.Domain, flags)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return libvirtattr.ParseXML([]byte(text))
}

// readXML returns the stored definition, with what was changed in the running guest alone.
func (l libvirtd) readXML(name string) (remote computeattr.Blob, running bool, err error) {
	err = l.withDomain(name, func(d liveDomain) error {
		running = d.isRunning()
		if remote, err = d.document(libvirt.DomainXMLInactive | libvirt.DomainXMLSecure); err != nil || !running {
			return err
		}
		live, err := d.document(0)
		if err == nil {
			remote, err = libvirtattr.WithRunning(remote, live)
		}
		return err
	})
	return remote, running, err
}

// define stores a domain's definition.
func (l libvirtd) define(domain computeattr.Blob) error {
	text, err := libvirtattr.FormatXML(domain)
	if err != nil {
		return err
	}
	return l.connected(func(conn *libvirt.Libvirt) error {
		_, err := conn.DomainDefineXML(string(text))
		return err
	})
}

// setRunning starts the guest, or pulls its plug: these have no system to shut down.
func (l libvirtd) setRunning(name string, running bool) error {
	return l.withDomain(name, func(d liveDomain) error {
		switch {
		case running == d.isRunning():
			return nil
		case running:
			return d.conn.DomainCreate(d.Domain)
		}
		return d.conn.DomainDestroy(d.Domain)
	})
}

// remove stops a domain and deletes it, unless it is gone already.
func (l libvirtd) remove(name string) error {
	if err := l.setRunning(name, false); err != nil {
		return unlessGone(err)
	}
	undefine := func(d liveDomain) error { return d.conn.DomainUndefineFlags(d.Domain, libvirt.DomainUndefineNvram) }
	return unlessGone(l.withDomain(name, undefine))
}

// smallDomain is all that a domain needs besides its name, its title and its CPU.
var smallDomain = computeattr.MustParse(`{
	"@type": "` + domainType + `",
	"memory": {"@unit": "MiB", "#text": "128"},
	"os": {"type": {"#text": "hvm"}}
}`)

// read returns a domain's stored definition, and the CPU in it.
func (l libvirtd) read(name string) (computeattr.Blob, cpu.Spec, error) {
	domain, _, err := l.readXML(name)
	if err != nil {
		return domain, cpu.Spec{}, err
	}
	spec, err := libvirtattr.DecodeCPU(domain)
	return domain, spec, err
}

func titleOf(domain computeattr.Blob) string {
	title, _ := domain.Get("/title/#text")
	return title.Text()
}

func (l libvirtd) create(name, title string, spec cpu.Spec) error {
	domain, err := libvirtattr.EncodeCPU(smallDomain, spec)
	if err == nil {
		domain, err = domain.With("/name/#text", name)
	}
	if err == nil {
		domain, err = domain.With("/title/#text", title)
	}
	if err != nil {
		return err
	}
	return l.define(domain)
}

func (l libvirtd) update(domain computeattr.Blob, title string, plan computeattr.Plan) error {
	domain, err := libvirtattr.ApplyCPU(domain, plan)
	if err == nil {
		domain, err = domain.With("/title/#text", title)
	}
	if err != nil {
		return err
	}
	return l.define(domain)
}

// node describes the host, with the models and flags that its hypervisor offers.
func (l libvirtd) node() (nodeinfo.Info, error) {
	var info nodeinfo.Info
	err := l.connected(func(conn *libvirt.Libvirt) error {
		capabilities, err := conn.ConnectGetCapabilities()
		if err != nil {
			return err
		}
		if info, err = nodeinfo.Parse([]byte(capabilities)); err != nil {
			return err
		}
		offer, err := conn.ConnectGetDomainCapabilities(nil, nil, nil, libvirt.OptString{domainType}, 0)
		if err != nil {
			return err
		}
		if info, err = info.WithDomainCapabilities([]byte(offer)); err != nil {
			return err
		}
		info.Name, err = conn.ConnectGetHostname()
		return err
	})
	if err != nil {
		return nodeinfo.Info{}, err
	}
	// Both documents list only the flags that a named model lacks. The daemon is
	// on this machine, so its CPU map is too.
	cpuMap, err := nodeinfo.LoadCPUMap(os.DirFS(cpuMapDir))
	if err != nil {
		return nodeinfo.Info{}, fmt.Errorf("%s: %w", cpuMapDir, err)
	}
	return info.WithCPUMap(cpuMap), nil
}
