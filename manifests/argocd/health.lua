-- Argo CD's health check for a FleetRollout or a BatchRelease.
local status = obj.status or {}
if status.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "waiting for Fleetwave to see this generation" }
end

local health = { Ready = "Healthy", Reconciling = "Progressing", Stalled = "Degraded" }
for _, condition in ipairs(status.conditions or {}) do
  if condition.status == "True" and health[condition.type] then
    if condition.reason == "Paused" or condition.reason == "AwaitingApproval" then
      return { status = "Suspended", message = condition.message }
    end
    return { status = health[condition.type], message = condition.message }
  end
end
return { status = "Progressing", message = "waiting for Fleetwave to report" }
