"""`enforcer demo`: a scripted agent, a real repository and the real hook."""
