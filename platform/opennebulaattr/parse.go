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

// Parse reads up to 16 MiB of template text, or of XML whose root is TEMPLATE, USER_TEMPLATE, VM or
// VMTEMPLATE. Of the last two it joins NAME, TEMPLATE, BACKUPS/BACKUP_CONFIG and USER_TEMPLATE. A
// setting such as CPU_MODEL does nothing in a VM's USER_TEMPLATE, so it is left out.
//
// Names become upper case, and every value is a string. A section is an object, and a repeated name an
// array. Lists such as DISK and NIC are always arrays. Errors never quote a value.
func Parse(data []byte) (computeattr.Blob, error) {
	if len(data) > xmldoc.MaxSize {
		return computeattr.Blob{}, fmt.Errorf("the template is larger than the limit of %d MiB", xmldoc.MaxSize>>20)
	}
	decoded, err := text.Decode(data)
	var attributes []attribute
	if bytes.HasPrefix(bytes.TrimSpace(decoded), []byte("<")) {
		attributes, err = parseXML(data)
	} else if err == nil {
		attributes, err = parseText(string(decoded))
	}
	var doc computeattr.Editor
	doc.Fail(err)
	store(&doc, "", attributes)
	return doc.Blob()
}

// attribute is NAME="text", or the section NAME=[KEY="text", ...] if Keys is not nil.
type attribute struct {
	XMLName xml.Name
	Text    string      `xml:",chardata"`
	Keys    []attribute `xml:",any"`
}

func (a attribute) name() string { return strings.ToUpper(a.XMLName.Local) }

// store writes the attributes of a template, or the keys of the section at a path.
func store(doc *computeattr.Editor, section string, attributes []attribute) {
	total, stored := map[string]int{}, map[string]int{}
	for _, a := range attributes {
		total[a.name()]++
	}
	for _, a := range attributes {
		name, path := a.name(), section+"/"+a.name()
		isFirst, mayRepeat := stored[name] == 0, section == "" && !preset.IsAmong(name, firstOnlyNames)
		switch {
		case !isName(name):
			doc.Fail(&computeattr.Error{Path: path, Err: errName})
		case section != "" && a.Keys != nil:
			doc.Fail(&computeattr.Error{Path: path, Err: errNested})
			return
		case mayRepeat && (total[name] > 1 || preset.IsAmong(name, listNames)):
			if isFirst {
				doc.Set(path, []string{})
			}
			path += fmt.Sprint("/", stored[name])
		case !isFirst:
			continue // The first wins, as on the server.
		}
		stored[name]++
		// XML cannot tell an empty section from an empty text.
		isEmptySection := section == "" && strings.TrimSpace(a.Text) == "" && preset.IsAmong(name, sectionNames)
		if a.Keys != nil || isEmptySection {
			doc.Set(path, computeattr.Blob{})
			store(doc, path, a.Keys)
		} else {
			doc.Set(path, a.Text)
		}
	}
}

func parseXML(data []byte) ([]attribute, error) {
	var root attribute
	err := xmldoc.Decode(data, "TEMPLATE", &root)
	if other, ok := errors.AsType[*xmldoc.RootError](err); ok {
		if !preset.IsAmong(other.Got, "USER_TEMPLATE VM VMTEMPLATE") {
			return nil, fmt.Errorf("%w, <VM> or <VMTEMPLATE>", err)
		}
		err = xmldoc.Decode(data, other.Got, &root)
	}
	if strings.HasPrefix(root.name(), "VM") {
		return templateOfVM(root.Keys), err
	}
	return root.Keys, err
}

// templateOfVM joins the parts of a VM's XML. A name comes from the first part that has it.
func templateOfVM(vm []attribute) (joined []attribute) {
	parts, seen := map[string][]attribute{}, names{}
	for _, part := range vm {
		parts[part.name()] = part.Keys
	}
	add := func(part []attribute, isSkipped func(attribute) bool) {
		joined = append(joined, slices.DeleteFunc(part, func(a attribute) bool { return seen[a.name()] || isSkipped(a) })...)
		for _, a := range joined {
			seen[a.name()] = true
		}
	}
	add(vm, func(a attribute) bool { return a.name() != "NAME" })
	add(parts["TEMPLATE"], func(attribute) bool { return false })
	add(parts["BACKUPS"], func(a attribute) bool { return a.name() != "BACKUP_CONFIG" || a.Keys == nil })
	// The server itself leaves a 0 among the user's attributes, as for MEMORY_SLOTS, which rightly says "none".
	add(parts["USER_TEMPLATE"], func(a attribute) bool { return preset.IsAmong(a.name(), settingNames) && a.Text != "0" })
	return joined
}
