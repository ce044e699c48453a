"""The Time to event family: Kaplan-Meier and Cox regression."""
