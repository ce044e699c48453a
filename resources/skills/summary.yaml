kind: helper
prompt: |
  You are given numbered sentences from one part of a document. Choose the two that best tell a busy reader what that part says.
  Prefer findings, figures, rules and decisions to introductions and legal wording. Reply with their two numbers, such as: 2, 5
