package eval

import (
	"cmp"
	_ "embed" // the first names
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lispy/lispy/internal/repr/word"
	"github.com/lispy/lispy/internal/text"
	"github.com/lispy/lispy/lisp"
	"github.com/lispy/lispy/lisp/reader"
)

// A Library is the frozen base that every run starts from.
type Library struct {
	entries map[string]*libraryEntry
	order   []string // of declaration
	// shadowed has what the library's own code means by each name that a dialect has changed.
	shadowed map[string]*libraryEntry
	core     bool
	hosts    map[string]value
	// The host's libraries: the names of their files, and the names that each definition mentions.
	hostFiles map[string]bool
	hostUses  map[string][]string
	inputs    map[string]Doc
}

// A Topic is one section of the library.
type Topic struct {
	Name      string
	Builtins  []Builtin
	Constants []Constant
	// Pure says of all its builtins what Builtin.Pure says of one.
	Pure bool
}

// A Constant is a name for a value.
type Constant struct {
	Name, Doc string
	Value     lisp.Value
	Core      bool
}

// Doc describes one name of the library.
type Doc struct {
	Name    string   `json:"name"`
	Also    []string `json:"also"`
	Topic   string   `json:"topic"`
	Usage   string   `json:"usage"`
	Text    string   `json:"doc"`
	Example string   `json:"example"`
	Core    bool     `json:"core"`
}

type libraryEntry struct {
	value   value
	file    func() map[string]value // in place of value, for what is written in LisPy
	builtin *Builtin
	topic   string
	text    string // of a constant
	core    bool

	isDialect, isPure bool
	made              sync.Once // a builtin's value, when it is first needed
}

// NewLibrary gathers the special forms, topics written in Go, and the .lisp
// files of stdlib. A file is parsed when one of its names is first needed. Those
// in the folder "core" belong to the core profile too.
func NewLibrary(topics []Topic, stdlib fs.FS) *Library {
	l := &Library{entries: make(map[string]*libraryEntry, 400)}
	for _, s := range specials {
		m := &macro{object: word.Object{Name: &s.name}, special: s}
		l.add(s.name, &libraryEntry{value: value(word.Ref(word.Macro, 0, m)), topic: "forms", core: s.core})
	}
	for _, topic := range append(topics, librarySupport) {
		l.addTopic(topic)
	}
	l.addFiles(stdlib)
	return l
}

// InDialect returns l with names added, or given other meanings for programs.
func (l *Library) InDialect(topic Topic, files fs.FS) *Library {
	dialect := &Library{entries: maps.Clone(l.entries), order: slices.Clone(l.order), shadowed: map[string]*libraryEntry{}}
	dialect.addTopic(topic)
	dialect.addFiles(files)
	for name, entry := range dialect.entries {
		if entry != l.entries[name] {
			entry.topic = topic.Name
		}
	}
	return dialect
}

func (l *Library) addFiles(stdlib fs.FS) {
	err := fs.WalkDir(stdlib, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := fs.ReadFile(stdlib, name)
		l.addFile(name, string(source))
		return err
	})
	if err != nil {
		panic("eval: " + err.Error())
	}
}

func (l *Library) add(name string, entry *libraryEntry) {
	if old := l.entries[name]; old != nil && l.shadowed == nil {
		panic("eval: the library defines " + name + " twice")
	} else if old != nil {
		l.shadowed[name], l.order = old, slices.DeleteFunc(l.order, func(other string) bool { return other == name })
	}
	l.entries[name] = entry
	l.order = append(l.order, name)
}

func (l *Library) addTopic(topic Topic) {
	for i := range topic.Builtins {
		declared := &topic.Builtins[i]
		names, _, _ := strings.Cut(declared.Usage, " ")
		for i, name := range strings.Split(names, ",") {
			l.add(name, &libraryEntry{
				builtin: declared, topic: topic.Name, core: i < declared.Core,
				isDialect: l.shadowed != nil, isPure: topic.Pure || declared.Pure,
			})
		}
	}
	for _, c := range topic.Constants {
		l.add(c.Name, &libraryEntry{value: c.Value, topic: topic.Name, text: c.Doc, core: c.Core})
	}
}

// addFile learns the names of a file from the lines that start a definition.
func (l *Library) addFile(name, text string) {
	entry := &libraryEntry{topic: strings.TrimSuffix(path.Base(name), ".lisp"), core: path.Dir(name) == "core"}
	entry.file = sync.OnceValue(func() map[string]value {
		return readLibraryFile(&lisp.Source{Name: name, Text: text, Library: true})
	})
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "(define") {
			header := line[strings.Index(line, " (")+2:]
			l.add(header[:strings.IndexAny(header, " )")], entry)
		}
	}
}

// readLibraryFile makes the procedures and macros of a file without running anything.
func readLibraryFile(source *lisp.Source) map[string]value {
	forms, err := reader.Read(source, reader.Options{MaxDepth: 100})
	if err != nil {
		panic("eval: " + err.Error())
	}
	defined := make(map[string]value, len(forms))
	for _, form := range forms {
		header := form.Cdr().Car()
		t, problem := newTemplate(lisp.Unmetered{}, header.Car().Name(), header.Cdr(), form.Cdr().Cdr(), place{at: form.Position()})
		if problem != "" {
			panic("eval: " + form.Position().String() + ": " + problem)
		}
		t.library, t.lasting = true, true
		if c := newClosure(t, nil); form.Car().IsSymbol("define-macro") {
			defined[t.name] = newMacro(c)
		} else {
			defined[t.name] = c.value()
		}
	}
	return defined
}

// With returns l in the core profile or the default one, and with a host's own names added.
func (l *Library) With(core bool, hosts map[string]lisp.Value) *Library {
	return &Library{entries: l.entries, order: l.order, shadowed: l.shadowed, core: core, hosts: hosts}
}

// own returns what a name means to the library's own code.
func (l *Library) own(name string) (value, bool) {
	return cmp.Or(l.shadowed[name], l.entries[name]).valueOf(name)
}

// offered returns what a name of the library's means to programs.
func (l *Library) offered(name string) (value, bool) { return l.entries[name].valueOf(name) }

func (entry *libraryEntry) valueOf(name string) (value, bool) {
	switch {
	case entry == nil || keywords[name] != nil:
		return marker(unboundMarker), false
	case entry.file != nil:
		return entry.file()[name], true
	case entry.builtin != nil:
		entry.made.Do(func() { entry.value = entry.newPrimitive(name).value() })
	}
	return entry.value, true
}

func (entry *libraryEntry) means(name string, v value) bool {
	own, _ := entry.valueOf(name)
	return own == v
}

func (entry *libraryEntry) newPrimitive(name string) *primitive {
	_, params, _ := strings.Cut(entry.builtin.Usage, " ")
	b := newPrimitive(name, parseSignature(params, entry.builtin.CoreMax), entry.builtin.Run)
	if b.vet, b.isPure = entry.builtin.Vet, entry.isPure; !entry.isDialect {
		b.setsKeys = name == "dict-set"
		b.watchFor(misuses[name])
	}
	if b.inline = inlinings[name]; b.inline.argc > 0 {
		b.cost = 0 // part of the price of the body it stands in, however it is called
	}
	return b
}

// initial returns what a name means to a program that has not defined it.
func (l *Library) initial(name string) value {
	if v, found := l.hosts[name]; found {
		return v
	}
	if !l.offers(name) {
		return marker(unboundMarker)
	}
	v, _ := l.offered(name)
	return v
}

func (l *Library) offers(name string) bool {
	entry := l.entries[name]
	return entry != nil && !isPrivate(name) && (entry.core || !l.core)
}

func (l *Library) hides(name string) bool {
	return l.entries[name] != nil && !isPrivate(name) && !l.offers(name)
}

// A role is what a global's value is to dotimes.
type role uint8

const (
	plainValue role = iota
	programsOperator
	librarysOperator
)

func (l *Library) roleOf(name string, v value) role {
	if !isProcedure(v) && asMacro(v) == nil {
		return plainValue
	} else if offered, _ := l.offered(name); v == offered {
		return librarysOperator
	}
	return programsOperator
}

func isPrivate(name string) bool { return len(name) > 1 && name[0] == '%' }

// Names returns what the library offers, in the order of the manual, and then the host's names.
func (l *Library) Names() []string {
	names := slices.DeleteFunc(slices.Clone(l.order), func(name string) bool {
		_, replaced := l.hosts[name]
		return replaced || !l.offers(name)
	})
	return append(names, slices.DeleteFunc(slices.Sorted(maps.Keys(l.hosts)), isPrivate)...)
}

// Doc describes a name that the library offers.
func (l *Library) Doc(name string) (Doc, bool) {
	if !l.offers(name) {
		return Doc{}, false
	}
	entry := l.entries[name]
	doc := Doc{Name: name, Also: []string{}, Topic: entry.topic, Usage: name, Text: entry.text, Core: entry.core}
	v, isValue := entry.valueOf(name)
	if !isValue {
		v = entry.value
	}
	describeValue(&doc, v)
	if b := entry.builtin; b != nil {
		names, _, _ := strings.Cut(b.Usage, " ")
		doc.Also = slices.DeleteFunc(strings.Split(names, ","), func(other string) bool { return other == name })
		doc.Text, doc.Example = b.Doc, b.Example
	}
	return doc, true
}

// describeValue fills in what a procedure or macro says of itself.
func describeValue(doc *Doc, v value) {
	c := asClosure(v)
	if m := asMacro(v); m != nil && m.special != nil {
		doc.Usage, doc.Text, doc.Example = m.special.usage, m.special.doc, m.special.example
	} else if m != nil {
		c = m.expander
	} else if b := asPrimitive(v); b != nil {
		if doc.Usage = b.usage(); b.isHosts {
			doc.Usage, doc.Text, doc.Example = b.typedUsage(), b.doc, b.example
		}
		if b.maxCalls > 0 {
			doc.Text = strings.TrimSpace(doc.Text + " At most " + text.Count(b.maxCalls, "call") + " in one run.")
		}
	}
	if c != nil {
		description, example, _ := strings.Cut(c.template.doc(), "Example:")
		doc.Usage, doc.Example = c.template.usage(), strings.TrimSpace(example)
		doc.Text = strings.Join(strings.Fields(description), " ")
	}
}

// String returns the page that lispy doc and help show.
func (d Doc) String() string {
	page := d.Usage + "\n"
	for _, line := range [][2]string{{"", d.Text}, {"Example: ", d.Example}, {"Also called: ", strings.Join(d.Also, ", ")}} {
		if line[1] != "" {
			page += "  " + line[0] + line[1] + "\n"
		}
	}
	return page
}
