#pragma once

// Which types of node a pod may run on, before any such node exists to show its labels.

#include <set>
#include <string>
#include <vector>

#include "bidgate/model/constraints.h"
#include "bidgate/planner/catalog.h"

namespace bidgate::planner {

// A Requirement with its text, which tells what an unknown label is about.
struct LabelRule {
  std::string key;
  Requirement::Operator how = Requirement::Operator::In;
  std::vector<std::string> values;
};

// A pod's nodeSelector and required node affinity.
struct NodeSelector {
  std::vector<LabelRule> all;
  std::vector<std::vector<LabelRule>> terms;  // If there are any, one must hold too.
};

// A new node has the labels that the kubelet and Akash give it, and the catalogue's. Of any other,
// it is assumed that a GPU node has it if it speaks of GPUs, and else that no node has.
class NewNodeLabels {
 public:
  explicit NewNodeLabels(const Catalog& catalog);

  bool match(const NodeSelector& selector, const NodeType& type);

  // What match() has assumed so far, in sentences.
  std::vector<std::string> assumptions() const;

 private:
  bool holds(const LabelRule& rule, const NodeType& type);

  std::set<std::string> in_catalog_;
  std::set<std::string> assumed_with_gpus_;
  std::set<std::string> assumed_absent_;
};

}  // namespace bidgate::planner
