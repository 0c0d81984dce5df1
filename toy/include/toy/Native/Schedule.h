#pragma once

namespace toy {

/// The text of Schedule.mlir, which is used unless `-schedule` names another.
extern const char *const defaultSchedule;

} // namespace toy
