package opennebulaattr

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/text"
	"github.com/computekit/computekit/internal/xmldoc"
	"github.com/computekit/computekit/platform/preset"
)

// Parse reads template text, or XML whose root is TEMPLATE, USER_TEMPLATE, VM
// (from one.vm.info) or VMTEMPLATE (from one.template.info). Of the last two it
// returns what a creation template would hold: NAME, TEMPLATE, the BACKUP_CONFIG
// of BACKUPS, and USER_TEMPLATE in one object. A setting such as CPU_MODEL does
// nothing in a VM's USER_TEMPLATE, so it is left out.
//
// Names become upper case, and every value is a string. A section is an object,
// and a repeated name an array. DISK, NIC, NIC_ALIAS, NUMA_NODE, PCI,
// SCHED_ACTION, SECURITY_GROUP_RULE and SNAPSHOT are arrays even when there is
// one. As on a VM, only the first CPU_MODEL and TOPOLOGY count.
//
// The input may be 16 MiB. Errors in template text are a [*computeattr.Error]
// with the line and column, and never quote a value.
func Parse(data []byte) (computeattr.Blob, error) {
	if len(data) > xmldoc.MaxSize {
		return computeattr.Blob{}, fmt.Errorf("the template is larger than the limit of %d MiB", xmldoc.MaxSize>>20)
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return computeattr.Blob{}, fmt.Errorf("reading the template's text: %w", err)
	}
	var attributes template
	if bytes.HasPrefix(bytes.TrimSpace(decoded), []byte("<")) {
		attributes, err = parseXML(data)
	} else {
		attributes, err = parseText(decoded)
	}
	if err != nil {
		return computeattr.Blob{}, err
	}
	return attributes.blob()
}

type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e element) attribute() attribute {
	a := attribute{name: strings.ToUpper(e.XMLName.Local), text: e.Text, isSection: e.Children != nil}
	for _, child := range e.Children {
		a.keys = append(a.keys, child.attribute())
	}
	return a
}

func parseXML(data []byte) (template, error) {
	var root element
	err := xmldoc.Decode(data, "TEMPLATE", &root)
	if other, ok := errors.AsType[*xmldoc.RootError](err); ok {
		if !isAmong(other.Got, "USER_TEMPLATE VM VMTEMPLATE") {
			return nil, fmt.Errorf("%w, <VM> or <VMTEMPLATE>", err)
		}
		err = xmldoc.Decode(data, other.Got, &root)
	}
	if err != nil {
		return nil, err
	}
	attributes := root.attribute().keys
	if strings.HasPrefix(root.XMLName.Local, "VM") {
		attributes = templateOfVM(attributes)
	}
	for _, a := range attributes {
		if nested := slices.IndexFunc(a.keys, func(key attribute) bool { return key.isSection }); nested >= 0 {
			return nil, preset.ErrorAt("/"+a.name+"/"+a.keys[nested].name, "%w", errNested)
		}
	}
	if path := attributes.find(func(a attribute) bool { return !isName(a.name) }); path != "" {
		return nil, preset.ErrorAt(path, "%w", errName)
	}
	return attributes, nil
}

// templateOfVM joins the parts of a VM's XML. A name comes from the first part that has it.
func templateOfVM(vm template) (attributes template) {
	parts := map[string]template{}
	for _, part := range vm {
		parts[part.name] = part.keys
	}
	name := slices.DeleteFunc(vm, func(a attribute) bool { return a.name != "NAME" })
	backup := slices.DeleteFunc(parts["BACKUPS"], func(a attribute) bool { return a.name != "BACKUP_CONFIG" || !a.isSection })
	// The server itself leaves a 0 among the user's attributes, as for MEMORY_SLOTS, which rightly says "none".
	user := slices.DeleteFunc(parts["USER_TEMPLATE"], func(a attribute) bool { return isAmong(a.name, settingNames) && a.text != "0" })
	seen := names{}
	for _, part := range []template{name, parts["TEMPLATE"], backup, user} {
		attributes = append(attributes, slices.DeleteFunc(part, func(a attribute) bool { return seen[a.name] })...)
		for _, a := range attributes {
			seen[a.name] = true
		}
	}
	return attributes
}
