#include "bidgate/api/json.h"

#include "bidgate/api/capacity.h"
#include "bidgate/api/check.h"
#include "bidgate/api/decision.h"
#include "bidgate/api/demand.h"
#include "bidgate/api/health.h"
#include "bidgate/api/inventory.h"
#include "bidgate/api/plan.h"
#include "bidgate/api/replay.h"
#include "bidgate/api/survey.h"
#include "codec.h"

namespace bidgate::api {

template <typename Document>
std::string to_json(const Document& document) {
  text::JsonWriter json;
  json.reserve(512);  // A bid's answer then takes one allocation.
  write(json, document);
  return json.take();
}

template <typename Document>
Document from_json(const text::Field& field) {
  Document document;
  read(field, document);
  return document;
}

template std::string to_json(const Capacity&);
template std::string to_json(const CapacitySurvey&);
template std::string to_json(const Check&);
template std::string to_json(const CheckSurvey&);
template std::string to_json(const Decision&);
template std::string to_json(const Decisions&);
template std::string to_json(const Demand&);
template std::string to_json(const Health&);
template std::string to_json(const Inventory&);
template std::string to_json(const JournalReplay&);
template std::string to_json(const OrdersReplay&);
template std::string to_json(const PlanReport&);
template std::string to_json(const Verdict&);

template Capacity from_json(const text::Field&);
template CheckedGroup from_json(const text::Field&);
template Demand from_json(const text::Field&);
template Inventory from_json(const text::Field&);

}  // namespace bidgate::api
