"""The Scales family: reliability, principal components and factor analysis."""
