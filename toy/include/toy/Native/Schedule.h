#pragma once

namespace toy {

/// The text of the transform script that is used unless `-schedule` names
/// another.
extern const char *const defaultSchedule;

} // namespace toy
