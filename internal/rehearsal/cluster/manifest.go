package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	yamlv3 "gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// Object is one object of a manifest.
type Object struct {
	unstructured.Unstructured
	// Position is its file and line.
	Position string
}

// ParseManifest returns the objects in YAML or JSON, and in any List among them.
// Errors call the manifest by name.
func ParseManifest(name string, manifest []byte) ([]Object, error) {
	var objects []Object
	for decoder := yamlv3.NewDecoder(bytes.NewReader(manifest)); ; {
		var document yamlv3.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, root := range document.Content {
			position := fmt.Sprintf("%s:%d", name, root.Line)
			found, err := objectsIn(root)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", position, err)
			}
			for _, object := range found {
				objects = append(objects, Object{object, position})
			}
		}
	}
}

// objectsIn reads a document's values as kubectl does. yaml.v3 serves only to find its line.
func objectsIn(root *yamlv3.Node) ([]unstructured.Unstructured, error) {
	notAnObject := errors.New("this is not a Kubernetes object: it needs an apiVersion, a kind and a metadata.name")
	if root.Tag == "!!null" {
		return nil, nil
	}
	if root.Kind != yamlv3.MappingNode {
		return nil, notAnObject
	}
	var object unstructured.Unstructured
	document, err := yamlv3.Marshal(root)
	if err == nil {
		err = yaml.Unmarshal(document, &object.Object)
	}
	if err != nil {
		return nil, err
	}
	objects := []unstructured.Unstructured{object}
	if object.GetKind() == "List" {
		list, err := object.ToList()
		if err != nil {
			return nil, err
		}
		objects = list.Items
	}
	for _, o := range objects {
		if o.GetAPIVersion() == "" || o.GetKind() == "" || o.GetName() == "" {
			return nil, notAnObject
		}
	}
	return objects, nil
}
