<!-- The class path of Beam's Flink job server, which `make test-flink` copies to .cache. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>textmill</groupId>
  <artifactId>flink-job-server</artifactId>
  <version>1</version>
  <dependencies>
    <!-- It takes the pipelines of other releases of Beam's Python SDK too. -->
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-runners-flink-1.20</artifactId>
      <version>2.77.0</version>
    </dependency>
    <!-- Without it the server logs nothing. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.16</version>
    </dependency>
  </dependencies>
</project>
